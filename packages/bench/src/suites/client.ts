import type { RedisServer } from '@hotkeep/testkit'
import { bareMessage, freshRead } from '../contenders/propagation.js'
import * as reads from '../contenders/reads.js'
import * as writes from '../contenders/writes.js'
import type { Bench, Suite } from '../harness/suite.js'

const HOT_KEYS = 10
const NODE_REDIS_CACHE = 'node-redis, client-side cache'
const MAP = 'an awaited Map look-up'

const contendersIn = (file: string) => new URL(`../contenders/${file}.js`, import.meta.url)

/** Stores `count` strings of 100 bytes. */
async function storeStrings(server: RedisServer, prefix: string, count: number) {
  const keys = Array.from({ length: count }, (_, index) => `${prefix}:${index}`)
  const replies = keys.map((key) => key.padEnd(100, '.'))
  await server.client().mset(new Map(keys.map((key, index) => [key, replies[index] ?? ''])))
  return { url: server.url, keys, replies }
}

/** Stores `count` hashes of 10 short fields. */
async function storeHashes(server: RedisServer, prefix: string, count: number) {
  const keys = Array.from({ length: count }, (_, index) => `${prefix}:${index}`)
  const hashOf = (key: string) =>
    Object.fromEntries(Array.from({ length: 10 }, (_, field) => [`field${field}`, `${key}:${field}`]))
  const client = server.client()
  await Promise.all(keys.map((key) => client.hset(key, hashOf(key))))
  return { url: server.url, keys, replies: keys.map(hashOf) }
}

async function hotReads(bench: Bench, server: RedisServer): Promise<void> {
  const strings = await storeStrings(server, 'hot', HOT_KEYS)
  const hashes = await storeHashes(server, 'hash', HOT_KEYS)
  const compare = (name: string, params: reads.ReadParams, targets: Record<string, number>) =>
    bench.compare({
      name,
      module: contendersIn('reads'),
      params,
      targets,
      contenders: {
        hotkeep: reads.hotkeepHot,
        [NODE_REDIS_CACHE]: reads.nodeRedisCached,
        ioredis: reads.ioredis,
        [MAP]: reads.map,
      },
    })
  await compare('hot get, 100 bytes', { ...strings, command: 'get' }, { [NODE_REDIS_CACHE]: 15, [MAP]: 0.5 })
  await compare('hot hgetall, 10 fields', { ...hashes, command: 'hgetall' }, { [NODE_REDIS_CACHE]: 5 })
  await compare(`hot mget, ${HOT_KEYS} keys`, { ...strings, command: 'mget' }, { [NODE_REDIS_CACHE]: 5 })
}

async function coldReads(bench: Bench, server: RedisServer): Promise<void> {
  const strings = await storeStrings(server, 'cold', bench.size(50_000, 5000))
  const shared = { module: contendersIn('reads'), params: { ...strings, command: 'get' } as reads.ReadParams }
  const contenders = { hotkeep: reads.hotkeepCold, ioredis: reads.ioredis, 'node-redis': reads.nodeRedis }
  await bench.compare({ ...shared, name: 'cold get, 1 caller', contenders, targets: { ioredis: 0.9 } })
  await bench.compare({
    ...shared,
    name: 'cold get, 64 callers',
    callers: 64,
    contenders: { ...contenders, 'ioredis, autopipelining': reads.ioredisAutoPipelined },
    targets: { ioredis: 3, 'node-redis': 1.2 },
  })
}

async function writesThrough(bench: Bench, { url }: RedisServer): Promise<void> {
  const compare = (name: string, params: writes.WriteParams) =>
    bench.compare({
      name,
      module: contendersIn('writes'),
      params,
      contenders: { hotkeep: writes.hotkeep, ioredis: writes.ioredis },
      targets: params.holding ? {} : { ioredis: 0.9 },
    })
  await compare('set', { url, work: 'set' })
  await compare('a pipeline of 10 sets', { url, work: 'pipeline' })
  await compare('a script', { url, work: 'script' })
  await compare('a script while a copy is held: the cost of the fence', {
    url,
    work: 'script',
    holding: true,
  })
}

export default {
  description: 'cache.client beside ioredis and node-redis: hot and cold reads, writes, invalidation',
  async run(bench) {
    const server = await bench.redis()
    await hotReads(bench, server)
    await coldReads(bench, server)
    await writesThrough(bench, server)
    await bench.compare({
      name: 'write to fresh read on another instance',
      module: contendersIn('propagation'),
      params: { url: server.url },
      statistic: 'p99',
      roundTime: 1500,
      contenders: { hotkeep: freshRead, 'a bare pub/sub message': bareMessage },
      targets: { 'a bare pub/sub message': 0.5 },
    })
  },
} satisfies Suite
