import { type RedisServer, sleep } from '@hotkeep/testkit'
import { createHotCache } from 'hotkeep'
import * as entries from '../contenders/entries.js'
import { percentile } from '../harness/statistics.js'
import type { Bench, Suite } from '../harness/suite.js'

const HOT_KEYS = 10
const BATCH = 100
const TTL = { ttl: '1h' }

/** About 200 bytes as JSON. Only JSON's types, since the peers keep no others. */
function user(id: number) {
  return {
    id,
    name: `User number ${id}`,
    email: `user${id}@example.com`,
    active: id % 2 === 0,
    score: id + 0.5,
    roles: ['reader', 'writer'],
    address: { street: `${id} Long Street`, city: 'Springfield', zip: '12345' },
  }
}

function rowsOf(prefix: string, count: number, fields: (id: number) => object = user): entries.Row[] {
  return Array.from({ length: count }, (_, id) => ({ key: `${prefix}:${id}`, ...fields(id) }))
}

/** About 100 KB as JSON. */
const page = (id: number) => ({ users: Array.from({ length: 500 }, (_, at) => user(id * 500 + at)) })

async function hits(bench: Bench, { host, port }: RedisServer): Promise<void> {
  const compare = (
    name: string,
    params: Omit<entries.EntryParams, 'host' | 'port'>,
    targets: Record<string, number>,
    callers = 1,
  ) => {
    const { hotkeep, bentocache, cacheable, layeredLoader, layeredLoaderShortCircuit } = entries
    // From its memory, layered-loader hands every caller the same object, which is other work than a copy.
    const copies = params.local && !params.shared
    return bench.compare({
      name,
      module: new URL('../contenders/entries.js', import.meta.url),
      params: { host, port, ...params },
      contenders: {
        hotkeep,
        bentocache,
        cacheable,
        ...(!copies && { 'layered-loader': layeredLoader }),
        ...(params.shared && !params.batch && { 'layered-loader, short-circuit': layeredLoaderShortCircuit }),
      },
      targets,
      callers,
    })
  }
  const hot = (prefix: string, fields?: typeof page) => ({
    rows: rowsOf(prefix, HOT_KEYS, fields),
    local: true,
  })
  const cold = (prefix: string) => ({ rows: rowsOf(prefix, bench.size(5000, 200)), local: false })
  const twiceAll = { bentocache: 2, cacheable: 2, 'layered-loader': 2 }

  await compare('hot getOrLoad, private copy, small object', hot('small'), { bentocache: 10, cacheable: 10 })
  await compare('hot getOrLoad, private copy, 100 KB', hot('large', page), { bentocache: 2, cacheable: 2 })
  await compare('hot getOrLoad, frozen', { ...hot('frozen'), shared: true }, { 'layered-loader': 1.1 })
  await compare('getOrLoad from Redis, 64 callers', cold('single'), twiceAll, 64)
  await compare(`getOrLoadMany from Redis, ${BATCH} keys`, { ...cold('batch'), batch: BATCH }, twiceAll)
  await compare(
    `hot getOrLoadMany, frozen, ${HOT_KEYS} keys`,
    { ...hot('many'), shared: true, batch: HOT_KEYS },
    twiceAll,
  )
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

async function connect(bench: Bench) {
  const server = await bench.redis()
  const cache = createHotCache(server.client())
  bench.defer(() => cache.close())
  await cache.ready()
  await cache.set('connected', true, TTL)
  return { server, cache }
}

/** The loader answers at once, so all of the time is the cache's. */
async function outage(bench: Bench, fault: string, cause: (server: RedisServer) => unknown): Promise<void> {
  const name = `getOrLoad with Redis ${fault}`
  if (!bench.wants(name)) return
  const { server, cache } = await connect(bench)
  const read = (id: number) =>
    timed(async () => {
      if ((await cache.getOrLoad(`user:${id}`, () => id, TTL)) !== id)
        throw new Error(`${name} gave a wrong value`)
    })
  await cause(server)
  // The client has noticed by now, if it can, so the first call is the one that has to wait.
  await sleep(20)
  bench.measure({ name: `${name}, first call`, value: await read(0), unit: 'ms', target: { atMost: 500 } })
  const later: number[] = []
  for (let id = 1; id <= bench.size(2000, 20); id++) later.push(await read(id))
  bench.measure({
    name: `${name}, later calls, p99`,
    value: percentile(later, 0.99),
    unit: 'ms',
    target: { atMost: 1 },
  })
}

async function invalidations(bench: Bench): Promise<void> {
  const name = 'invalidate, one call for many keys'
  if (!bench.wants(name)) return
  const { cache } = await connect(bench)
  const keys = Array.from({ length: bench.size(100_000, 1000) }, (_, id) => `user:${id}`)
  await cache.warm(keys, (missing) => new Map(missing.map((key) => [key, key])), TTL)
  const ms = await timed(() => cache.invalidate(keys))
  for await (const { key } of cache.entries('user:')) throw new Error(`${key} was not invalidated`)
  bench.measure({ name, value: (keys.length * 1000) / ms, unit: 'keys/s', target: { atLeast: 50_000 } })
}

export default {
  description: 'getOrLoad beside bentocache, layered-loader and cacheable; outages; invalidation',
  async run(bench) {
    await hits(bench, await bench.redis())
    await outage(bench, 'silent', (server) => server.pause())
    await outage(bench, 'killed', (server) => server.kill())
    await invalidations(bench)
  },
} satisfies Suite
