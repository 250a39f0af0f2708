import { until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { detectorOn, every, fleetOf, record, redisServer } from './harness.js'
import { send, shop } from './http/fixture.js'

const SLOW = { timeout: 30_000 }
const only = (way) => ({ client: 0, entry: 0, record: 0, [way]: 1 })
const WAYS = {
  client: (cache, key) => cache.client.get(key).catch(() => {}),
  entry: (cache, key) => cache.getOrLoad(key, () => 'value', { ttl: '1h' }).catch(() => {}),
  record: (cache, key) => cache.record(key),
}
const keepReading = (cache, way, key) =>
  every(25, () => Array.from({ length: 10 }, () => WAYS[way](cache, key)))

test('only reads through cache.client lack a rule, and record() has nothing to hold', async () => {
  const { detector, cache, api } = await shop()
  const cases = [
    ['menu:1', 'client', 'no rule'],
    ['user:1', 'entry', null],
    ['ip:1', 'record', 'record only'],
    ['product:1', 'client', null],
    ['product:2', 'entry', null],
    ['product:3', 'record', 'record only'],
  ]
  const viewOf = (key) => detector.hotKey('shop', key)[0]
  const stops = cases.map(([key, way]) => keepReading(cache, way, key))
  await until(
    () =>
      cases.every(
        ([key]) =>
          viewOf(key)?.readAs && viewOf(key).history.length > 2 && viewOf(key).obstacle !== 'filling',
      ),
    SLOW,
  )

  expect(cases.map(([key]) => viewOf(key))).toMatchObject(
    cases.map(([key, way, obstacle]) => ({ key, readAs: only(way), obstacle })),
  )
  await until(() => cache.explain('user:1').held, SLOW)
  expect((await api('/suggestions')).body.total).toBe(1)
  const unruled = async () =>
    Number(/^hotkeep_unruled_reads_per_second\S* (\S+)/m.exec((await send(`${detector.url}/metrics`)).raw)[1])
  await until(async () => (await unruled()) > 0, SLOW)

  // The same key is now read as an entry.
  stops[0]()
  keepReading(cache, 'entry', 'menu:1')
  await until(() => viewOf('menu:1')?.obstacle === null, SLOW)
  await until(async () => (await unruled()) === 0, SLOW)
})

test('every replica learns how instances that differ read a key', async () => {
  const server = await redisServer()
  const detectors = [await detectorOn(server.url), await detectorOn(server.url)]
  const [first, second] = await fleetOf(server, 2, {}, 2)
  keepReading(first, 'record', 'user:1')
  keepReading(second, 'entry', 'user:1')

  for (const detector of detectors) {
    const view = await until(() => {
      const [now] = detector.hotKey('shop', 'user:1')
      return now?.readAs?.entry > 0 && now.readAs.record > 0 && now.absorbed > 0.5 && now
    }, SLOW)
    expect(view).toMatchObject({ obstacle: null, readAs: { client: 0 } })
  }
})

test('nothing is told of cold keys, and nothing is guessed of a key that no instance has followed', async () => {
  const server = await redisServer()
  const spy = server.client()
  const told = []
  spy.on('pmessage', (_pattern, _channel, message) => message.includes('ways') && told.push(message))
  await spy.psubscribe('hk:fleet:detector:*')
  const detector = await detectorOn(server.url)
  const caches = await fleetOf(server, 2, { rules: [{ match: '*', threshold: 4, window: '1m' }] })

  record(caches[0], 'a-cold-key', 3)
  for (const cache of caches) record(cache, 'spread', 2)
  await until(() => caches[0].isHot('spread'), SLOW)
  expect(detector.hotKey('shop', 'spread')).toMatchObject([{ readAs: null, obstacle: 'unknown' }])

  record(caches[0], 'spread', 1)
  await until(() => detector.hotKey('shop', 'spread')[0].obstacle === 'record only' && told.length > 0, SLOW)
  expect(told.join()).not.toContain('a-cold-key')
})
