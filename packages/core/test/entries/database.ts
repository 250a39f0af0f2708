import { until } from '@hotkeep/testkit'
import { vi } from 'vitest'

export const TTL = { ttl: '10m' }

/** No key gets hot, so every read goes to Redis. */
export const COLD = { rules: [{ match: '*', local: false }] }

/** A loader that has read `value` and stalls until `finish()` or `fail()`. */
export function stalled(value) {
  let finish
  let fail
  const result = new Promise((resolve, reject) => {
    finish = () => resolve(value)
    fail = reject
  })
  const loader = vi.fn(() => result)
  return { loader, finish, fail, started: () => until(() => loader.mock.calls.length > 0) }
}

export const unreachable = () => {
  throw new Error('The loader was called')
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))

export const identityMap = (keys) => new Map(keys.map((key) => [key, key]))

/** Resolves once the cache has processed the replies to all the reads that were asked of it so far. */
export async function caughtUp(cache) {
  await cache.peek('nothing')
  await cache.peek('nothing')
}

/** Counts the calls of `loader` that overlap. */
export function gauged(loader) {
  const gauge = { running: 0, peak: 0 }
  const run = async (...args) => {
    gauge.peak = Math.max(gauge.peak, ++gauge.running)
    try {
      return await loader(...args)
    } finally {
      gauge.running--
    }
  }
  return Object.assign(run, { gauge })
}

/** The byte of an entry that says whether another instance waits for it. */
export const isAwaited = async (plain, name) => (await plain.getrangeBuffer(name, 32, 32))[0] === 1
