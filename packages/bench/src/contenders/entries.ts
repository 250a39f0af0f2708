import { createHotCache } from 'hotkeep'
import { Redis } from 'ioredis'
import type { Workload } from '../harness/suite.js'
import { makeLocal } from './local.js'
import { type Address, bentocacheAt, cacheableAt, layeredLoaderAt, TTL_MS } from './peers.js'

export interface Row {
  key: string
  [field: string]: unknown
}

export interface EntryParams extends Address {
  /** What the loader finds. Operations go round these rows. */
  rows: Row[]
  /** Whether each contender has its in-process tier. Without it, every read is a hit in Redis. */
  local: boolean
  /** Whether callers may share one value. layered-loader's always do. */
  shared?: boolean
  /** Keys to an operation, through the contender's batch call. Default: one, through its single call. */
  batch?: number
}

interface Reader {
  get(key: string): unknown
  getMany(keys: string[]): unknown
}

/** The rows by key. Once the cache is filled, a load means that a contender is not being timed on hits. */
function database(rows: Row[]) {
  const byKey = new Map(rows.map((row) => [row.key, row]))
  let filled = false
  const load = async (key: string) => {
    if (filled) throw new Error(`${key} was loaded again`)
    return byKey.get(key) as Row
  }
  const fill = async (reader: Reader) => {
    for (const { key } of rows) await reader.get(key)
    filled = true
  }
  return { load, fill }
}

function reading(reader: Reader, { rows, batch }: EntryParams): Workload {
  const keys = rows.map(({ key }) => key)
  if (batch === undefined) {
    return {
      operation: (index) => reader.get(keys[index % keys.length] as string),
      expected: (index) => rows[index % rows.length],
    }
  }
  const slice = <Item>(items: Item[], index: number) => {
    const start = (index * batch) % items.length
    return items.slice(start, start + batch)
  }
  return { operation: (index) => reader.getMany(slice(keys, index)), expected: (index) => slice(rows, index) }
}

/** Without `local`, reads are still counted, as they always are. */
export async function hotkeep(params: EntryParams): Promise<Workload> {
  const { host, port, rows, local, shared = false, batch = 1 } = params
  const { load, fill } = database(rows)
  const cache = createHotCache(new Redis({ host, port }), local ? {} : { rules: [{ match: '*', local }] })
  await cache.ready()
  const loadMany = async (keys: string[]) =>
    new Map((await Promise.all(keys.map(load))).map((row) => [row.key, row]))
  const reader: Reader = {
    get: (key) => cache.getOrLoad(key, () => load(key), { ttl: '1h', frozen: shared }),
    getMany: (keys) => cache.getOrLoadMany(keys, loadMany, { ttl: '1h', frozen: shared }),
  }
  await fill(reader)
  if (!local) return reading(reader, params)
  const readAll = () => Promise.all(rows.map(({ key }) => reader.get(key)))
  return {
    ...reading(reader, params),
    beforeRound: () => makeLocal(cache, readAll, rows.length),
    localHits: () => cache.stats().localHits / batch,
  }
}

/** It has no batch read, so a batch is concurrent single reads. */
export async function bentocache(params: EntryParams): Promise<Workload> {
  const { rows, local, shared = false } = params
  const { load, fill } = database(rows)
  const cache = bentocacheAt(
    params,
    local && (shared ? { serialize: false, maxItems: 10_000 } : { maxSize: '64mb' }),
  )
  const get = (key: string) => cache.getOrSet({ key, factory: () => load(key), ttl: TTL_MS })
  const reader: Reader = { get, getMany: (keys) => Promise.all(keys.map(get)) }
  await fill(reader)
  return reading(reader, params)
}

export async function layeredLoader(params: EntryParams): Promise<Workload> {
  const { rows, local } = params
  const { load, fill } = database(rows)
  const loader = await layeredLoaderAt(params, local && 10_000, load)
  const reader: Reader = { get: (key) => loader.get(key), getMany: (keys) => loader.getMany(keys) }
  await fill(reader)
  return reading(reader, params)
}

/** Its manual's way for the heaviest loads. A hit makes no promise, where every other contender's does. */
export async function layeredLoaderShortCircuit(params: EntryParams): Promise<Workload> {
  const { load, fill } = database(params.rows)
  const loader = await layeredLoaderAt(params, 10_000, load)
  const reader: Reader = {
    get: (key) => loader.getInMemoryOnly(key) || loader.getAsyncOnly(key),
    getMany: (keys) => loader.getMany(keys),
  }
  await fill(reader)
  return reading(reader, params)
}

/** Its `getMany` takes no loader, so it does a little less than the others. */
export async function cacheable(params: EntryParams): Promise<Workload> {
  const { rows, local, shared = false } = params
  const { load, fill } = database(rows)
  const cache = cacheableAt(params, local && { useClone: !shared })
  const reader: Reader = {
    get: (key) => cache.getOrSet(key, () => load(key), { throwErrors: true }),
    getMany: (keys) => cache.getMany(keys),
  }
  await fill(reader)
  return reading(reader, params)
}
