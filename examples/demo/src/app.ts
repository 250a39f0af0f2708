// One instance of the shop. Apart from createHotCache, it is plain ioredis code.
import { setImmediate as nextTurn } from 'node:timers/promises'
import { serveCalls, zipf } from '@hotkeep/testkit'
import { createHotCache } from 'hotkeep'
import { Redis } from 'ioredis'
import { APP, COUPON, PRODUCTS, type PriceChange, RATES, RULES, SALE_PRODUCT } from './shop.js'

const { DEMO_REDIS_URL = '', DEMO_KEY_PREFIX } = process.env
const cache = createHotCache(new Redis(DEMO_REDIS_URL, { keyPrefix: DEMO_KEY_PREFIX }), {
  app: APP,
  rules: RULES,
})
const redis = cache.client

let reads = 0

/** Reads at a steady rate. After a stall it catches up on no more than half a second. */
function send(perSecond: number, read: () => Promise<unknown>): void {
  let due = 0
  let last = performance.now()
  setInterval(() => {
    const now = performance.now()
    due += (Math.min(now - last, 500) * perSecond) / 1000
    last = now
    for (; due >= 1; due--) read().then(() => reads++)
  }, 5)
}

serveCalls({
  ready: () => cache.ready(),
  detectors: () => cache.stats().detectors,
  reads: () => reads,
  explain: (key: string) => cache.explain(key),

  browse() {
    const popular = zipf(PRODUCTS, 0.9, Math.random)
    send(RATES.browsing, () => redis.hgetall(`product:${popular()}`))
    send(RATES.coupon, () => redis.hgetall(COUPON))
  },

  crowd: () => send(RATES.crowd, () => redis.hgetall(SALE_PRODUCT)),

  /** Reads until the price is this one. The times are on the clock that all processes of a machine share. */
  async waitForPrice(price: string): Promise<PriceChange> {
    for (let oldAskedAt = 0n; ; await nextTurn()) {
      const askedAt = process.hrtime.bigint()
      const product = await redis.hgetall(SALE_PRODUCT)
      if (product.price === price) return { oldAskedAt, newSeenAt: process.hrtime.bigint() }
      oldAskedAt = askedAt
    }
  },
})
