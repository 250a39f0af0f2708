import { sleep, until } from '@hotkeep/testkit'
import { describe, expect, test, vi } from 'vitest'
import { collect, setUp } from '../fixture.js'
import { COLD, stalled, times } from './database.js'

/** Two instances, and an entry that has just expired. */
async function expired(options) {
  const { instance, plain } = await setUp()
  const [cache, other] = [await instance(COLD), await instance(COLD)]
  await cache.set('k', 'old', { ...options, ttl: '20ms' })
  await until(async () => (await cache.peek('k')) === undefined)
  return { cache, other, plain }
}

const down = () => vi.fn(() => Promise.reject(new Error('The database is down')))

describe('with the database down, under staleIfError', () => {
  const OPTIONS = { ttl: '10m', staleIfError: '1h' }

  test('loads back off across the fleet, and the value comes back with the database', async () => {
    const { cache, other } = await expired(OPTIONS)
    const load = down()
    const began = performance.now()
    for (const one of times(100, (at) => [cache, other][at % 2]))
      expect(await one.getOrLoad('k', load, OPTIONS)).toBe('old')
    expect(load.mock.calls.length).toBeLessThanOrEqual(1 + (performance.now() - began) / 500)
    expect(cache.stats().staleHits + other.stats().staleHits).toBe(100)
    await until(async () => (await other.getOrLoad('k', () => 'new', OPTIONS)) === 'new')
  })

  test('nobody waits for a further try', async () => {
    const { cache, other } = await expired(OPTIONS)
    await cache.getOrLoad('k', down(), OPTIONS)
    const hung = stalled('new')
    await until(
      async () => (await cache.getOrLoad('k', hung.loader, OPTIONS)) && hung.loader.mock.calls.length > 0,
    )
    expect(await Promise.all([cache, other].map((one) => one.getOrLoad('k', hung.loader, OPTIONS)))).toEqual([
      'old',
      'old',
    ])
    expect(hung.loader).toHaveBeenCalledTimes(1)
    hung.finish()
  })

  test('an invalidation ends the pause, and the old value with it', async () => {
    const { cache, other } = await expired(OPTIONS)
    await cache.getOrLoad('k', down(), OPTIONS)
    await other.invalidate('k')
    await expect(cache.getOrLoad('k', down(), OPTIONS)).rejects.toThrow('The database is down')
    expect(await cache.getOrLoad('k', () => 'new', OPTIONS)).toBe('new')
  })
})

describe('staleIfSlow', () => {
  const OPTIONS = { ttl: '10m', staleIfSlow: '30ms', staleIfError: '1h' }

  test('serves the expired value on every instance, while one reload goes on', async () => {
    const { cache, other } = await expired(OPTIONS)
    const slow = stalled('new')
    const reads = [cache, other, cache].map((one) => one.getOrLoad('k', slow.loader, OPTIONS))
    expect(await Promise.all(reads)).toEqual(['old', 'old', 'old'])
    await slow.started()
    slow.finish()
    await until(async () => (await other.get('k')) === 'new')
    expect(slow.loader).toHaveBeenCalledTimes(1)
  })

  test('waits for a reload that is quick enough', async () => {
    const { cache } = await expired(OPTIONS)
    expect(await cache.getOrLoad('k', () => 'new', { ...OPTIONS, staleIfSlow: '1m' })).toBe('new')
  })

  test('never serves a value that was invalidated, even during the wait', async () => {
    const { cache, other } = await expired(OPTIONS)
    const slow = stalled('new')
    const read = cache.getOrLoad('k', slow.loader, { ...OPTIONS, staleIfSlow: '1s' })
    await slow.started()
    await other.invalidate('k')
    await sleep(1100)
    slow.finish()
    expect(await read).toBe('new')
  })

  test('alone keeps the value for one more ttl, hides no error, and reports one that comes late', async () => {
    const { instance, plain } = await setUp()
    const cache = await instance(COLD)
    const errors = collect(cache, 'error')
    const options = { ttl: '10m', jitter: 0, staleIfSlow: '30ms' }
    await cache.getOrLoad('k', ({ setTtl }) => setTtl('200ms') ?? 'old', options)
    expect(await plain.pttl(cache.entryKey('k'))).toSatisfy((ms) => ms > 590_000 && ms <= 600_200)
    await until(async () => (await cache.peek('k')) === undefined)
    await expect(cache.getOrLoad('k', down(), { ...options, staleIfSlow: '1m' })).rejects.toThrow('is down')
    const slow = stalled('new')
    expect(await cache.getOrLoad('k', slow.loader, options)).toBe('old')
    await slow.started()
    slow.fail(new Error('late'))
    await until(() => errors.some(({ code }) => code === 'REFRESH_FAILED'))
  })

  test('in a batch, waits only for the keys that have no value', async () => {
    const { cache } = await expired(OPTIONS)
    const slow = stalled(
      new Map([
        ['k', 'new'],
        ['fresh', 'new'],
      ]),
    )
    const read = cache.getOrLoadMany(['k', 'fresh'], slow.loader, OPTIONS)
    await until(() => cache.stats().staleHits === 1)
    slow.finish()
    expect(await read).toEqual(['old', 'new'])
  })
})
