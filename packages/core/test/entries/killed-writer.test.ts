import { sleep, startProcess, until } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { readLocally, STEADY, setUp } from '../fixture.js'
import { COLD, stalled, TTL } from './database.js'

const JOURNAL = 'hk:default:~hk:writes'

async function startWriting() {
  const { server, plain, instance } = await setUp()
  const database = { row: 'old' }
  const reader = (cache) => {
    const load = () => database.row
    const products = cache.family('product', { ...TTL, version: 2, load, bloom: cache.bloom('ids') })
    return () =>
      Promise.all([
        cache.getOrLoad('key', load, TTL),
        cache.getOrLoad('tagged', load, { ...TTL, tags: ['shelf'] }),
        products.get(7),
      ])
  }
  const cache = await instance(STEADY)
  await cache.bloom('ids').rebuild(() => [7], { capacity: 100, errorRate: 1e-9 })
  const writer = startProcess(new URL('./writer.js', import.meta.url), { args: [String(server.port)] })
  onTestFinished(() => writer.kill())
  await writer.call('write')
  // Loaded after the note was made and before the commit, which no mark on the entries themselves would cover.
  expect(await readLocally(cache, reader(cache))).toEqual(['old', 'old', 'old'])
  database.row = 'new'
  return { cache, writer, plain, instance, reader }
}

test('when a process dies inside invalidateAfter, an instance that only has hits does its invalidations', async () => {
  const { cache, writer, plain, reader } = await startWriting()
  await writer.kill()
  const [[seconds], [, ...leases]] = [await plain.time(), await plain.zrange(JOURNAL, 0, 0, 'WITHSCORES')]
  expect(Number(leases[0]) / 1000 - seconds).toBeLessThanOrEqual(4)
  await until(async () => String(await reader(cache)()) === 'new,new,new')
  await until(async () => (await plain.exists(JOURNAL)) === 0)
  expect(await cache.bloom('ids').mightHave([8, 9])).toEqual([true, false])
})

test('if no instance is left, the first read of a new one is fresh', async () => {
  const { cache, writer, instance, reader } = await startWriting()
  await Promise.all([cache.close(), writer.kill()])
  await sleep(3100)
  expect(await reader(await instance())()).toEqual(['new', 'new', 'new'])
})

test('a slow write keeps its note, and leaves none', async () => {
  const { instance, plain } = await setUp()
  const [cache, other] = [await instance(COLD), await instance(COLD)]
  await other.getOrLoad('k', () => 'old', TTL)
  const slow = stalled('written')
  const written = cache.invalidateAfter('k', slow.loader)
  await sleep(4500)
  expect([await other.get('k'), await plain.zcard(JOURNAL)]).toEqual(['old', 1])
  slow.finish()
  expect([await written, await other.get('k')]).toEqual(['written', undefined])
  await until(async () => (await plain.exists(JOURNAL)) === 0)
})

test('if a writer is cut off before the second invalidation of againAfter, another instance makes it', async () => {
  const { instance, proxied } = await setUp()
  const [{ cache, proxy }, other] = [await proxied(COLD), await instance(COLD)]
  await cache.invalidateAfter('k', () => {}, { againAfter: '2s' })
  await cache.peek('k')
  proxy.cut()
  await other.getOrLoad('k', () => 'from a lagging replica', TTL)
  expect(await other.get('k')).toBe('from a lagging replica')
  await until(async () => (await other.get('k')) === undefined)
})

test('a write with againAfter leaves no note after its second invalidation', async () => {
  const { instance, plain } = await setUp()
  const cache = await instance(COLD)
  await cache.invalidateAfter('k', () => {}, { againAfter: '1s' })
  expect(await plain.exists(JOURNAL)).toBe(1)
  await until(async () => (await plain.exists(JOURNAL)) === 0)
})

test.each([
  ['invalidate', (cache, options) => cache.invalidate('k', options)],
  ['invalidateAfter', (cache, options) => cache.invalidateAfter('k', () => {}, options)],
])('if a writer closes before the againAfter of %s, another instance invalidates then', async (_, write) => {
  const { instance, plain } = await setUp()
  const [cache, other] = [await instance(COLD), await instance(COLD)]
  await write(cache, { againAfter: '2s' })
  await cache.close()

  await other.getOrLoad('k', () => 'from a lagging replica', TTL)

  expect(await other.get('k')).toBe('from a lagging replica')
  await until(async () => (await other.get('k')) === undefined)
  await until(async () => (await plain.exists(JOURNAL)) === 0)
})

test('notes in another format are left alone', async () => {
  const { instance, plain } = await setUp()
  await plain.zadd(JOURNAL, 1, Buffer.from([0x91, 2]), 1, 'junk')
  expect(await (await instance()).getOrLoad('k', () => 1, TTL)).toBe(1)
  expect(await plain.zcard(JOURNAL)).toBe(2)
})
