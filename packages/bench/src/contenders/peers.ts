// The cache-aside peers, each on Redis with an optional in-process tier.
import { BentoCache, bentostore, memoryDriver, redisBusDriver, redisDriver } from '@hotkeep/bench-bentocache'
import { createKeyv as keyvInRedis } from '@keyv/redis'
import { Cacheable, createKeyv as keyvInMemory } from 'cacheable'
import { Redis } from 'ioredis'
import { createNotificationPair, Loader, RedisCache } from 'layered-loader'

export interface Address {
  host: string
  port: number
}

export const TTL_MS = 3_600_000

export function bentocacheAt(
  { host, port }: Address,
  local: Parameters<typeof memoryDriver>[0] | false,
): BentoCache<{ store: ReturnType<typeof bentostore> }> {
  const connection = { host, port }
  const store = bentostore().useL2Layer(redisDriver({ connection }))
  if (local) store.useL1Layer(memoryDriver(local)).useBus(redisBusDriver({ connection }))
  return new BentoCache({ default: 'store', stores: { store } })
}

export async function layeredLoaderAt<Row extends { key: string }>(
  { host, port }: Address,
  maxItems: number | false,
  load: (key: string) => Promise<Row>,
): Promise<Loader<Row>> {
  const connect = () => new Redis({ host, port })
  const localTier = (maxItems: number) => {
    const pair = createNotificationPair<Row>({
      channel: 'rows',
      consumerRedis: connect(),
      publisherRedis: connect(),
    })
    const inMemoryCache = { ttlInMsecs: TTL_MS, maxItems }
    return { inMemoryCache, notificationConsumer: pair.consumer, notificationPublisher: pair.publisher }
  }
  const loader = new Loader<Row>({
    ...(maxItems && localTier(maxItems)),
    asyncCache: new RedisCache<Row>(connect(), { json: true, ttlInMsecs: TTL_MS }),
    dataSourceGetOneFn: load,
    dataSourceGetManyFn: (keys) => Promise.all(keys.map(load)),
    cacheKeyFromValueResolver: (row) => row.key,
  })
  await loader.init()
  return loader
}

export function cacheableAt({ host, port }: Address, local: Parameters<typeof keyvInMemory>[0] | false) {
  const redis = keyvInRedis(`redis://${host}:${port}`)
  const tiers = local ? { primary: keyvInMemory(local), secondary: redis } : { primary: redis }
  return new Cacheable({ ...tiers, ttl: TTL_MS })
}
