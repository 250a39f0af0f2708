import { createHotCache, type Rule } from 'hotkeep'
import { Redis } from 'ioredis'
import { BasicClientSideCache, createClient } from 'redis'
import type { Workload } from '../harness/suite.js'
import { makeLocal } from './local.js'

export interface ReadParams {
  url: string
  command: 'get' | 'hgetall' | 'mget'
  /** Operations go round these keys. An `mget` reads all of them. */
  keys: string[]
  /** The reply for each key. */
  replies: unknown[]
}

interface Reader {
  get(key: string): unknown
  hgetall(key: string): unknown
  mget(keys: string[]): unknown
}

function reading(reader: Reader, { command, keys, replies }: ReadParams): Workload {
  const expected = (index: number) => replies[index % keys.length]
  switch (command) {
    case 'get':
      return { operation: (index) => reader.get(keys[index % keys.length] as string), expected }
    case 'hgetall':
      return { operation: (index) => reader.hgetall(keys[index % keys.length] as string), expected }
    case 'mget':
      return { operation: () => reader.mget(keys), expected: () => replies }
  }
}

async function nodeRedisReader(url: string, clientSideCache?: BasicClientSideCache): Promise<Reader> {
  const client = await createClient({ url, RESP: 3, clientSideCache }).connect()
  return {
    get: client.get.bind(client),
    hgetall: client.hGetAll.bind(client),
    mget: client.mGet.bind(client),
  }
}

export async function hotkeepHot(params: ReadParams): Promise<Workload> {
  const cache = createHotCache(new Redis(params.url), { rules: [{ match: '*' }] })
  await cache.ready()
  const workload = reading(cache.client, params)
  const readAll = () => Promise.all(params.keys.map((_, index) => workload.operation(index)))
  const hitsPerRead = params.command === 'mget' ? params.keys.length : 1
  return {
    ...workload,
    beforeRound: () => makeLocal(cache, readAll, params.keys.length * hitsPerRead),
    localHits: () => cache.stats().localHits / hitsPerRead,
  }
}

/** A rule matches every key, so each read is counted and looked up, but no key reaches the threshold. */
export function hotkeepCold(params: ReadParams): Promise<Workload> {
  return passingThrough(params, { match: '*', threshold: 1000, window: '1s' })
}

/** The app has a rule, as any that uses hotkeep does, but for other keys. */
export function hotkeepNoRule(params: ReadParams): Promise<Workload> {
  return passingThrough(params, { match: 'held:*' })
}

async function passingThrough(params: ReadParams, rule: Rule): Promise<Workload> {
  const cache = createHotCache(new Redis(params.url), { rules: [rule] })
  await cache.ready()
  return {
    ...reading(cache.client, params),
    beforeRound() {
      if (cache.stats().localHits > 0) throw new Error('A cold read was served locally')
    },
  }
}

export function ioredis(params: ReadParams): Workload {
  return reading(new Redis(params.url), params)
}

export function ioredisAutoPipelined(params: ReadParams): Workload {
  return reading(new Redis(params.url, { enableAutoPipelining: true }), params)
}

export async function nodeRedis(params: ReadParams): Promise<Workload> {
  return reading(await nodeRedisReader(params.url), params)
}

export async function nodeRedisCached(params: ReadParams): Promise<Workload> {
  const cache = new BasicClientSideCache({ ttl: 0, maxEntries: 10_000, evictPolicy: 'LRU' })
  const reader = await nodeRedisReader(params.url, cache)
  const workload = reading(reader, params)
  // A short warm-up may not get round every key.
  for (const index of params.keys.keys()) await workload.operation(index)
  return { ...workload, localHits: () => cache.stats().hitCount }
}

/** The limit for any cache behind `await`. It hands out the objects that it holds, uncopied. */
export function map(params: ReadParams): Workload {
  const values = new Map(params.keys.map((key, index) => [key, params.replies[index]]))
  const get = (key: string) => values.get(key)
  return reading({ get, hgetall: get, mget: (keys) => keys.map(get) }, params)
}
