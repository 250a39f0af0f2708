import { sleep, until } from '@hotkeep/testkit'
import { describe, expect, test, vi } from 'vitest'
import { collect, setUp } from '../fixture.js'
import { COLD, gauged, identityMap, TTL, times, unreachable } from './database.js'

describe('warm', () => {
  test('loads what is missing, a few batches at a time, with progress, and counts no reads', async () => {
    const cache = await (await setUp()).instance(COLD)
    await cache.set('0', 'kept', TTL)
    let taken = 0
    async function* keys() {
      while (taken < 95) yield String(taken++)
    }
    const loader = gauged((missing) => sleep(2).then(() => identityMap(missing)))
    const ahead = []
    const onProgress = (progress) => ahead.push(taken - progress.keys)
    const done = await cache.warm(keys(), loader, { ...TTL, batchSize: 10, concurrency: 2, onProgress })
    expect(done).toEqual({ keys: 95, loaded: 94 })
    expect(ahead).toHaveLength(10)
    expect(Math.max(...ahead)).toBeLessThanOrEqual(10)
    expect(loader.gauge.peak).toBeLessThanOrEqual(2)
    expect(cache.stats().misses).toBe(0)
    expect(await cache.getOrLoadMany(['0', '94'], unreachable, TTL)).toEqual(['kept', '94'])
  })

  test("stops at a loader's error, and loads nothing that Redis could not store", async () => {
    const { instance, server } = await setUp()
    const cache = await instance(COLD)
    const failing = vi.fn(() => Promise.reject(new Error('database down')))
    await expect(cache.warm(times(5000, String), failing, TTL)).rejects.toThrow('database down')
    expect(failing.mock.calls.length).toBeLessThanOrEqual(4)
    await server.command('config', 'set', 'maxmemory', '1')
    await expect(cache.warm(['k'], unreachable, TTL)).rejects.toMatchObject({ code: 'REDIS_UNAVAILABLE' })
  })
})

describe('keepFresh', () => {
  test('reloads once a period across the fleet, with no reads, until it is stopped', async () => {
    const { instance } = await setUp()
    const caches = await Promise.all(times(3, () => instance(COLD)))
    const starts = []
    const loader = () => new Map([['k', starts.push(performance.now())]])
    const stops = caches.map((cache) => cache.keepFresh('k', loader, { ...TTL, every: '200ms' }))
    await until(() => caches[0].peek('k'))
    await until(async () => (await caches[0].getOrLoad('k', () => Number.NaN, TTL)) >= 5)
    // Three instances on their own schedules would need a third of this time.
    expect(starts[4] - starts[0]).toBeGreaterThan(400)
    for (const stop of stops) stop()
    const loads = starts.length
    await sleep(500)
    expect(starts.length).toBeLessThanOrEqual(loads + 1)
  })

  test('reports a failure and goes on, and refuses a period that leaves no time to load', async () => {
    const cache = await (await setUp()).instance(COLD)
    const errors = collect(cache, 'error')
    const loader = vi.fn(identityMap).mockRejectedValueOnce(new Error('database down'))
    cache.keepFresh(['k'], loader, { ...TTL, every: '100ms' })
    await until(() => cache.peek('k'))
    expect(errors.map(({ code }) => code)).toEqual(['REFRESH_FAILED'])
    expect(() => cache.keepFresh('k', loader, { ttl: '1m', every: '45s' })).toThrow(
      'at most half of ttl (1m)',
    )
  })
})
