import { until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { cacheOn, detectorOn, eventually, fleetOf, makeStale, record, redisServer } from './harness.js'

const rules = [
  { match: 'token:s3cret:*', report: false },
  { match: 'product:*', threshold: 1, window: '1m' },
]
const row = (rows, rule) => rows.find((each) => each.rule === rule)

test('counts by rule add up across instances, outlast them, and name no unreported rule', async () => {
  const server = await redisServer()
  const detector = await detectorOn(server.url)
  const [first, second] = await fleetOf(server, 2, { rules })
  await until(async () => (await first.client.get('product:1')) === null && first.stats().localHits >= 3)
  await second.client.set('product:2', 'v')
  const miss = (key, times) => Promise.all(Array.from({ length: times }, () => second.client.ttl(key)))
  record(second, 'product:2', 100)
  await miss('product:2', 4)
  await miss('token:s3cret:1', 5)
  await miss('ip:1', 6)
  const { localHits, misses } = first.stats()
  const expected = [
    { rule: 'product:*', localHits, misses: misses + 4, writes: 1 },
    { rule: '(other)', localHits: 0, misses: 5, writes: 0 },
    { rule: '(none)', localHits: 0, misses: 6, writes: 0 },
  ]
  await eventually(() => detector.totals('shop').byRule).toEqual(expected)
  expect(detector.instances('shop').map(({ byRule }) => byRule)).toContainEqual(second.stats().byRule)
  expect(JSON.stringify([detector.totals('shop'), detector.instances('shop')])).not.toContain('s3cret')

  await server.command('client', 'kill', 'type', 'pubsub')
  await miss('ip:1', 1)
  await until(() => row(detector.totals('shop').byRule, '(none)').misses === 7)
  await second.close()
  await until(() => detector.instances('shop').length === 1)
  expect(row(detector.totals('shop').byRule, 'product:*')).toEqual(expected[0])
})

test('a stale copy shows in its instance’s view and in the app’s totals', async () => {
  const server = await redisServer()
  const detector = await detectorOn(server.url)
  const cache = cacheOn(server.client(), { rules })
  await makeStale(server, cache, 'product:1')
  await until(() => detector.totals('shop').counters.staleCopies === 1)
  await until(() => detector.instances('shop')[0].counters.audits === cache.stats().audits)
  expect(detector.instances('shop')[0].counters.staleCopies).toBe(1)
})
