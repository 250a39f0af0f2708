import { createHotCache, type HotCacheOptions } from 'hotkeep'
import { Redis } from 'ioredis'
import { BasicClientSideCache, createClient } from 'redis'
import { type Address, bentocacheAt, cacheableAt, layeredLoaderAt, TTL_MS } from '../contenders/peers.js'
import type { Product } from './products.js'

/** Every in-process tier holds this many keys, which is hotkeep's default. */
export const LOCAL_KEYS = 10_000

/** How the service keeps its products in Redis. */
export interface Store {
  read(key: string): unknown
  write(product: Product): unknown
}

/** Every product is in Redis from the start, so a load would be a way round the link. */
function noLoad(): never {
  throw new Error('A product was not found in Redis')
}

function asJson(client: {
  get(key: string): Promise<unknown>
  set(key: string, text: string): unknown
}): Store {
  return {
    read: async (key) => JSON.parse(String(await client.get(key))),
    write: (product) => client.set(product.key, JSON.stringify(product)),
  }
}

async function hotCacheAt(address: Address, options?: HotCacheOptions) {
  const cache = createHotCache(new Redis(address), options)
  await cache.ready()
  return cache
}

/** The baseline comes first. */
export const STORES = {
  ioredis: (address) => asJson(new Redis(address)),
  'hotkeep client': async (address) =>
    asJson((await hotCacheAt(address, { rules: [{ match: '*' }] })).client),
  async 'hotkeep getOrLoad'(address) {
    const cache = await hotCacheAt(address)
    return {
      read: (key) => cache.getOrLoad(key, noLoad, { ttl: '1h' }),
      write: (product) => cache.set(product.key, product, { ttl: '1h' }),
    }
  },
  async "node-redis's cache"(socket) {
    const clientSideCache = new BasicClientSideCache({ ttl: 0, maxEntries: LOCAL_KEYS, evictPolicy: 'LRU' })
    return asJson(await createClient({ socket, RESP: 3, clientSideCache }).connect())
  },
  bentocache(address) {
    const cache = bentocacheAt(address, { maxItems: LOCAL_KEYS })
    return {
      read: (key) => cache.getOrSet({ key, factory: noLoad, ttl: TTL_MS }),
      write: (value) => cache.set({ key: value.key, value, ttl: TTL_MS }),
    }
  },
  async 'layered-loader'(address) {
    const loader = await layeredLoaderAt<Product>(address, LOCAL_KEYS, noLoad)
    return { read: (key) => loader.get(key), write: (product) => loader.forceSetValue(product.key, product) }
  },
  cacheable(address) {
    const cache = cacheableAt(address, { lruSize: LOCAL_KEYS })
    return {
      read: (key) => cache.getOrSet(key, noLoad, { throwErrors: true }),
      write: (product) => cache.set(product.key, product),
    }
  },
} satisfies Record<string, (address: Address) => Store | Promise<Store>>

/** The most that this service, load generator and machine can do. */
export const NO_REDIS = 'a Map, and no Redis'
