import { until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { Admission } from '../../src/hotness/admission.js'
import { readLocally, setUp } from '../fixture.js'

test('the bar rises while copies get fewer hits than fills, and sinks when they pay again', () => {
  const admission = new Admission()
  let now = 0
  const bars = (seconds, fills, hits) =>
    Array.from({ length: seconds }, () => {
      admission.fills += fills
      admission.hits += hits
      now += 1000
      admission.review(now)
      return admission.bar
    })
  expect(bars(2, 100, 150)).toEqual([2, 2])
  expect(bars(3, 100, 0)).toEqual([3, 5, 8])
  expect(bars(10, 100, 900).at(-1)).toBe(2)
})

test('with no threshold a key is held from its second read, long before it is hot; with one, it waits', async () => {
  const { instance } = await setUp()
  const rules = [
    { match: 'tuned', window: '1m' },
    { match: 'fixed', threshold: 20, window: '1m' },
  ]
  const cache = await instance({ rules })
  const readBoth = () => Promise.all([cache.client.get('tuned'), cache.client.get('fixed')])
  await readBoth()
  await cache.sync()
  expect(cache.stats().fills).toBe(0)
  await readBoth()
  await until(() => cache.explain('tuned').held)
  expect(cache.hotKeys()).toEqual([])
  expect(cache.explain('fixed').held).toBe(false)
})

test('in a full tier, the hottest keys keep their place against a stream of warm ones', async () => {
  const { instance } = await setUp()
  const cache = await instance({ rules: [{ match: '*', window: '1m' }], local: { maxEntries: 2 } })
  for (const key of ['a', 'b']) {
    await readLocally(cache, () => cache.client.get(key))
    for (let read = 0; read < 100; read++) await cache.client.get(key)
  }
  for (let read = 0; read < 500; read++) await cache.client.get(`warm:${Math.floor(read / 5)}`)
  expect(cache.stats()).toMatchObject({ fills: 2, evictions: 0 })
  await readLocally(cache, () => cache.client.get('hotter'))
  expect(cache.stats().evictions).toBe(1)
})
