import { sleep, until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { readLocally, setUpHolding } from '../fixture.js'

const ANY = { rules: [{ match: 'hot:*' }], maxStale: '1m' }
const KEYS = Array.from({ length: 200 }, (_, index) => `hot:${index}`)
const VALUE = 'x'.repeat(1000)
/** By default Redis counts a use only by chance, and lowers every count as a new minute begins. */
const EXACT_LFU = ['--lfu-log-factor', '0', '--lfu-decay-time', '0']

test.each(['allkeys-lru', 'allkeys-lfu'])(
  'under %s, a full server keeps the keys that are read here',
  async (policy) => {
    const { plain, instance } = await setUpHolding({
      args: ['--maxmemory', '12mb', '--maxmemory-policy', policy, '--maxmemory-samples', '10', ...EXACT_LFU],
    })
    const cache = await instance(ANY)
    await Promise.all(KEYS.map((key) => plain.set(key, VALUE)))
    const readAll = () => Promise.all(KEYS.map((key) => cache.client.get(key)))
    // Other keys are written, and read once, until the server has been filled twice over.
    for (let round = 0; round < 100; round++) {
      const others = Array.from({ length: 200 }, (_, index) => `other:${round}:${index}`)
      await Promise.all([
        readAll(),
        ...others.flatMap((key) => [plain.set(key, VALUE), plain.strlen(key)]),
        sleep(100),
      ])
    }
    expect(await plain.info('stats')).toMatch(/evicted_keys:\d{4}/)
    expect(await plain.exists(KEYS)).toBeGreaterThanOrEqual(198)
    expect(cache.stats().localHits).toBeGreaterThan(15_000)
  },
)

test('a server that does not evict by use gets no TOUCH, and one that does a bounded number', async () => {
  const { server, plain, instance } = await setUpHolding()
  const cache = await instance(ANY)
  const readUntil = (condition) =>
    until(async () => (await readLocally(cache, () => cache.client.get('hot:0'))) === null && condition(), {
      timeout: 30_000,
    })
  const infos = await server.calls('info')
  await readUntil(async () => (await sleep(300)) ?? (await server.calls('info')) > infos + 3)
  expect(await server.calls('touch')).toBe(0)

  await plain.config('SET', 'maxmemory', '1gb')
  await plain.config('SET', 'maxmemory-policy', 'volatile-lru')
  const hits = cache.stats().localHits
  await readUntil(async () => (await server.calls('touch')) > 0)
  expect(await server.calls('touch')).toBeLessThan(cache.stats().localHits - hits)
})
