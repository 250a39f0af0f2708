import {
  Batch,
  ClientSideCache,
  ClusterBatch,
  GlideClient,
  GlideClusterClient,
  Logger,
  Script,
} from '@valkey/valkey-glide'
import { type Caching, type Hash, LIMITER, type Route, type Store, seedOf, WINDOW_MS } from '../store.js'

function connect(route: Route, { glideKb }: Caching): Promise<GlideClient | GlideClusterClient> {
  const options = {
    addresses: [seedOf(route)],
    // Without `serverAssisted` the cache hears of no write, and only a TTL ends an entry.
    clientSideCache: ClientSideCache.create(glideKb, 0, { serverAssisted: true }),
    // The defaults, 250 ms and 1,000 requests, would fail a crowd that the other clients queue.
    requestTimeout: 30_000,
    inflightRequestsLimit: 10_000,
  }
  if (route.topology === 'standalone') return GlideClient.createClient(options)
  const dialled = new Map(route.ports)
  return GlideClusterClient.createClient({
    ...options,
    addressResolver: (host, port) => [host, dialled.get(port) ?? port],
  })
}

/** valkey-glide with its server-assisted cache, which serves GET, HGETALL and SMEMBERS. */
export async function glide(route: Route, caching: Caching): Promise<Store> {
  // On a Cluster it would warn, amid the tables, of each node that has yet to learn the script.
  Logger.init('error')
  const client = await connect(route, caching)
  const limiter = new Script(LIMITER)

  async function hgetall(key: string): Promise<Hash> {
    const hash: Hash = {}
    for (const { field, value } of await client.hgetall(key)) hash[field as string] = value as string
    return hash
  }

  return {
    get: (key) => client.get(key) as Promise<string | null>,
    mget: (keys) => client.mget(keys) as Promise<(string | null)[]>,
    hgetall,
    hgetallEach: (keys) => Promise.all(keys.map(hgetall)),
    top: (key, count) =>
      client.zrange(key, { start: 0, end: count - 1 }, { reverse: true }) as Promise<string[]>,
    sismember: (key, member) => client.sismember(key, member),
    set: (key, value) => client.set(key, value),
    hset: (key, fields) => client.hset(key, fields),
    zadd: (key, score, element) => client.zadd(key, [{ element, score }]),
    limitByScript: (key) =>
      client.invokeScript(limiter, { keys: [key], args: [String(WINDOW_MS)] }) as Promise<number>,
    async limitByMulti(key) {
      const replies = await (client instanceof GlideClient
        ? client.exec(new Batch(true).incr(key).pexpire(key, WINDOW_MS), true)
        : client.exec(new ClusterBatch(true).incr(key).pexpire(key, WINDOW_MS), true))
      return replies?.[0] as number
    },
    held: () => client.getCacheEntryCount(),
    close: () => client.close(),
  }
}
