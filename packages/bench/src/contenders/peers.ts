// The cache-aside peers, each on Redis with an optional in-process tier.
import KeyvRedis from '@keyv/redis'
import { BentoCache, bentostore } from 'bentocache'
import { memoryDriver } from 'bentocache/drivers/memory'
import { redisBusDriver, redisDriver } from 'bentocache/drivers/redis'
import { Cacheable, createKeyv, Keyv } from 'cacheable'
import { Redis } from 'ioredis'
import { createNotificationPair, Loader, RedisCache } from 'layered-loader'

export interface Address {
  host: string
  port: number
}

export const TTL_MS = 3_600_000

export function bentocacheAt({ host, port }: Address, local: Parameters<typeof memoryDriver>[0] | false) {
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

/** `true` gives its default in-process tier, which has no limit. */
export function cacheableAt({ host, port }: Address, local: boolean | { lruSize: number }): Cacheable {
  const redis = new Keyv({ store: new KeyvRedis(`redis://${host}:${port}`) })
  if (!local) return new Cacheable({ primary: redis, ttl: TTL_MS })
  return new Cacheable({
    ...(local !== true && { primary: createKeyv(local) }),
    secondary: redis,
    ttl: TTL_MS,
  })
}
