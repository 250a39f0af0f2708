import type { Rule } from 'hotkeep'

export const APP = 'demo-shop'
export const INSTANCES = 3
export const PRODUCTS = 5000

export const SALE_PRODUCT = 'product:4242'
export const COUPON = 'coupon:spring'

/** Reads per second on each instance. */
export const RATES = { browsing: 400, crowd: 2000, coupon: 16 }

export const COUPON_THRESHOLD_PER_SECOND = 30

export const RULES: Rule[] = [
  // Far above the default of 20 in a second, so that the time before promotion is long enough to measure.
  { match: 'product:*', threshold: 9000, window: '10s' },
  { match: 'coupon:*', threshold: COUPON_THRESHOLD_PER_SECOND * 2, window: '2s' },
]

/** When an instance last asked for a price and got the old one, and when it first had the new one. */
export interface PriceChange {
  oldAskedAt: bigint
  newSeenAt: bigint
}
