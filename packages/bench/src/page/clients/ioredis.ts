// Plain ioredis, autopipelined ioredis and hotkeep, which all go through the same call sites.
import { createHotCache } from 'hotkeep'
import { Cluster, Redis } from 'ioredis'
import {
  addressMapOf,
  type Caching,
  type Hash,
  LIMITER,
  type Route,
  type Store,
  seedOf,
  WINDOW_MS,
} from '../store.js'

type Client = Redis | Cluster
type WithLimiter = Client & { limit(key: string, windowMs: number): Promise<number> }

function connect(route: Route, enableAutoPipelining = false): Client {
  return route.topology === 'Cluster'
    ? new Cluster([seedOf(route)], { natMap: addressMapOf(route), enableAutoPipelining })
    : new Redis({ ...seedOf(route), enableAutoPipelining })
}

function repliesOf(results: [Error | null, unknown][] | null): unknown[] {
  if (!results) throw new Error('A transaction was aborted')
  return results.map(([error, reply]) => {
    if (error) throw error
    return reply
  })
}

function storeOn(client: Client): Store {
  client.defineCommand('limit', { numberOfKeys: 1, lua: LIMITER })
  // ioredis refuses a pipeline across nodes, and an explicit one would leave the turn's automatic pipeline.
  const usesPipeline = !client.isCluster && !client.options.enableAutoPipelining
  return {
    get: (key) => client.get(key),
    mget: (keys) => client.mget(keys),
    hgetall: (key) => client.hgetall(key),
    async hgetallEach(keys) {
      if (!usesPipeline) return Promise.all(keys.map((key) => client.hgetall(key)))
      const pipeline = client.pipeline()
      for (const key of keys) pipeline.hgetall(key)
      return repliesOf(await pipeline.exec()) as Hash[]
    },
    top: (key, count) => client.zrange(key, 0, String(count - 1), 'REV'),
    sismember: async (key, member) => (await client.sismember(key, member)) === 1,
    set: (key, value) => client.set(key, value),
    hset: (key, fields) => client.hset(key, fields),
    zadd: (key, score, member) => client.zadd(key, score, member),
    limitByScript: (key) => (client as WithLimiter).limit(key, WINDOW_MS),
    limitByMulti: async (key) =>
      repliesOf(await client.multi().incr(key).pexpire(key, WINDOW_MS).exec())[0] as number,
    held: () => 0,
    close: () => client.disconnect(),
  }
}

export const plain = (route: Route) => storeOn(connect(route))

export const autoPipelined = (route: Route) => storeOn(connect(route, true))

export async function hotkeep(route: Route, { rules }: Caching): Promise<Store> {
  const client = connect(route)
  const cache = createHotCache(client, { rules })
  await cache.ready()
  return {
    ...storeOn(cache.client),
    held: () => cache.stats().localEntries,
    close: () => cache.close().finally(() => client.disconnect()),
  }
}
