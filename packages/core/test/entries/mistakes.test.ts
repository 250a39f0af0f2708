import { expect, test } from 'vitest'
import { collect, setUp } from '../fixture.js'
import { identityMap, TTL } from './database.js'

test.each([
  ['numbers', 7],
  ['bigints as text', '7'],
  ['UUIDs', '0b1e6a52-7f0c-4c57-9d0e-3a5d1c2b4e6f'],
])("a batch loader's Map that is keyed by row ids, as %s, is refused and caches nothing", async (_, id) => {
  const cache = await (await setUp()).instance()
  const keys = ['user:0', `user:${id}`]
  await expect(cache.getOrLoadMany(keys, () => new Map([[id, 'row']]), TTL)).rejects.toThrow(
    /must be keyed by the cache keys/,
  )
  expect(await cache.getOrLoadMany(keys, identityMap, TTL)).toEqual(keys)
})

test('a batch loader may return keys that it was not asked for', async () => {
  const cache = await (await setUp()).instance()
  expect(await cache.getOrLoadMany(['user:10'], () => new Map([['user:1', 'row']]), TTL)).toEqual([undefined])
})

test.each([
  ['an object', (user) => `basket:${user}`],
  ['a promise', (user) => `basket:${Promise.resolve(user.id)}`],
])("a key that was built from %s gives no caller another's value, and is reported once", async (_, key) => {
  const cache = await (await setUp()).instance()
  const errors = collect(cache, 'error')
  const basketOf = cache.wrap((user) => user.id, { ...TTL, key })
  expect([await basketOf({ id: 'ann' }), await basketOf({ id: 'bob' })]).toEqual(['ann', 'bob'])
  expect(errors.map(({ code }) => code)).toEqual(['INVALID_OPTION'])
})

test('nor does such a key in a batch, a family or get', async () => {
  const cache = await (await setUp()).instance()
  const key = `basket:${{}}`
  const readsOf = async (user) => [
    ...(await cache.getOrLoadMany([key], () => new Map([[key, user]]), TTL)),
    await cache.family('user', { ...TTL, load: () => user }).get(key),
  ]
  expect([await readsOf('ann'), await readsOf('bob')]).toEqual([
    ['ann', 'ann'],
    ['bob', 'bob'],
  ])
  await cache.set(key, 'ann', TTL)
  expect(await cache.get(key)).toBeUndefined()
})

test.each([
  ['invalidate', (cache, key) => cache.invalidate(key)],
  ['invalidateAfter', (cache, key) => cache.invalidateAfter(key, () => {})],
])("%s reaches a family's member by its key without the version", async (_, invalidate) => {
  const { instance } = await setUp()
  const [cache, newer] = [await instance(), await instance()]
  const options = { ...TTL, load: () => 'old' }
  const families = [
    cache.family('shop:product', options),
    newer.family('shop:product', { ...options, version: 2 }),
  ]
  for (const family of families) await family.getMany([42, 43])
  await cache.set('shop:banner:v1', 'kept', TTL)

  await invalidate(cache, ['shop:product:42', 'shop:banner'])

  const keys = ['product:42:v1', 'product:42:v2', 'product:43:v1', 'banner:v1']
  const left = await Promise.all(keys.map((key) => cache.get(`shop:${key}`)))
  expect(left).toEqual([undefined, undefined, 'old', 'kept'])
})

test('explain() does not ask for a rule for an entry that has just been loaded', async () => {
  const cache = await (await setUp()).instance()
  await cache.getOrLoad('user:7', () => 'row', TTL)
  expect(cache.explain('user:7').reason).toMatch(/^(it is held|a copy of its entry is being filled)$/)
  await cache.invalidate('user:7')
  expect(cache.explain('user:7').reason).toMatch(/an entry needs no rule/)
})
