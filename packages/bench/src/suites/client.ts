import type { RedisServer } from '@hotkeep/testkit'
import { bareMessage, freshRead } from '../contenders/propagation.js'
import * as reads from '../contenders/reads.js'
import * as writes from '../contenders/writes.js'
import type { Bench, Suite } from '../harness/suite.js'

const HOT_KEYS = 10
const NODE_REDIS_CACHE = 'node-redis, client-side cache'
const AUTOPIPELINED = 'ioredis, autopipelining'
const MAP = 'an awaited Map look-up'

/** What keys with no rule may cost a lone caller, and what they should gain when many callers share a turn. */
const LONE = { targets: { ioredis: 0.95 } }
const MANY = { callers: 64, targets: { ioredis: 1.5 } }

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
  const peers = { ioredis: reads.ioredis, 'node-redis': reads.nodeRedis }
  const peersOfMany = { ...peers, [AUTOPIPELINED]: reads.ioredisAutoPipelined }
  await bench.compare({
    ...shared,
    ...LONE,
    name: 'get, no rule, 1 caller',
    contenders: { hotkeep: reads.hotkeepNoRule, ...peers },
  })
  await bench.compare({
    ...shared,
    ...MANY,
    name: `get, no rule, ${MANY.callers} callers`,
    contenders: { hotkeep: reads.hotkeepNoRule, ...peersOfMany },
  })
  await bench.compare({
    ...shared,
    name: 'cold get under a rule, 1 caller',
    contenders: { hotkeep: reads.hotkeepCold, ...peers },
  })
  await bench.compare({
    ...shared,
    name: `cold get under a rule, ${MANY.callers} callers`,
    callers: MANY.callers,
    contenders: { hotkeep: reads.hotkeepCold, ...peersOfMany },
  })
}

async function writesThrough(bench: Bench, { url }: RedisServer): Promise<void> {
  const contenders = { hotkeep: writes.hotkeep, ioredis: writes.ioredis }
  const writing = (params: Omit<writes.WriteParams, 'url'>) => ({
    module: contendersIn('writes'),
    params: { url, ...params },
    contenders,
  })
  await bench.compare({ ...writing({ work: 'set' }), ...LONE, name: 'set, no rule, 1 caller' })
  await bench.compare({
    ...writing({ work: 'set' }),
    ...MANY,
    name: `set, no rule, ${MANY.callers} callers`,
    contenders: { ...contenders, [AUTOPIPELINED]: writes.ioredisAutoPipelined },
  })
  await bench.compare({
    ...writing({ work: 'pipeline' }),
    ...LONE,
    name: 'a pipeline of 10 sets, no rule, 1 caller',
  })
  await bench.compare({ ...writing({ work: 'script' }), ...LONE, name: 'a script, no rule, 1 caller' })
  await bench.compare({
    ...writing({ work: 'script', holding: true }),
    name: 'a script while a copy is held: the cost of the fence',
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
