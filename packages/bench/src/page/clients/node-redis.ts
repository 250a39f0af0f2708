import { createClient, createCluster } from 'redis'
import { LOCAL_KEYS } from '../../service/stores.js'
import { addressMapOf, LIMITER, type Route, type Store, seedOf, WINDOW_MS } from '../store.js'

const OPTIONS = { RESP: 3, clientSideCache: { ttl: 0, maxEntries: LOCAL_KEYS, evictPolicy: 'LRU' } } as const

const connectToServer = (route: Route) => createClient({ ...OPTIONS, socket: seedOf(route) }).connect()

async function connect(route: Route): ReturnType<typeof connectToServer> {
  if (route.topology === 'standalone') return connectToServer(route)
  const rootNodes = [{ socket: seedOf(route) }]
  const cluster = await createCluster({
    ...OPTIONS,
    rootNodes,
    nodeAddressMap: addressMapOf(route),
  }).connect()
  // The two have the same methods for every call below, but no common type.
  return cluster as never
}

/** node-redis with its client-side cache. It batches a turn's commands by itself, and its pipelines skip the cache. */
export async function nodeRedis(route: Route): Promise<Store> {
  const client = await connect(route)
  const sha = await client.scriptLoad(LIMITER)
  return {
    get: (key) => client.get(key),
    mget: (keys) => client.mGet(keys),
    hgetall: (key) => client.hGetAll(key),
    hgetallEach: (keys) => Promise.all(keys.map((key) => client.hGetAll(key))),
    top: (key, count) => client.zRange(key, 0, count - 1, { REV: true }),
    sismember: async (key, member) => (await client.sIsMember(key, member)) === 1,
    set: (key, value) => client.set(key, value),
    hset: (key, fields) => client.hSet(key, fields),
    zadd: (key, score, value) => client.zAdd(key, { score, value }),
    limitByScript: (key) =>
      client.evalSha(sha, { keys: [key], arguments: [String(WINDOW_MS)] }) as Promise<number>,
    limitByMulti: async (key) => Number((await client.multi().incr(key).pExpire(key, WINDOW_MS).exec())[0]),
    held: () => client.clientSideCache?.size() ?? 0,
    close: () => client.destroy(),
  }
}
