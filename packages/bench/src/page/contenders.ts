import { autoPipelined, hotkeep, plain } from './clients/ioredis.js'
import { nodeRedis } from './clients/node-redis.js'
import type { Caching, Route, Store } from './store.js'

export const CONTENDERS = {
  ioredis: plain,
  'ioredis, autopipelining': autoPipelined,
  hotkeep,
  "node-redis's cache": nodeRedis,
  // It has a native library, which only its own process should load.
  "valkey-glide's cache": async (route, caching) =>
    (await import('./clients/glide.js')).glide(route, caching),
} satisfies Record<string, (route: Route, caching: Caching) => Store | Promise<Store>>

export type Label = keyof typeof CONTENDERS

export const LABELS = Object.keys(CONTENDERS) as Label[]
export const CACHING_PEERS: Label[] = ["node-redis's cache", "valkey-glide's cache"]
