import { until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { detectorOn, every, fleetOf, record, redisServer, runCli } from './harness.js'

const rules = [{ match: '*', threshold: 20, window: '1m' }]
const keysNamed = (name) => Array.from({ length: 40 }, (_, index) => `${name}:${index}`)

/** Reads until detectors say so, since a report is lost if its connection or its detector is being replaced. */
async function heat(caches, keys) {
  const isHot = (key) => caches.every((cache) => cache.explain(key).fleetRate)
  const stop = every(100, () => {
    for (const key of keys.filter((each) => !isHot(each))) for (const cache of caches) record(cache, key, 10)
  })
  await until(() => keys.every(isHot))
  stop()
}

test('replicas find each other and share the keys, and each answers for the whole fleet', async () => {
  const server = await redisServer()
  const detectors = await Promise.all([
    detectorOn(server.url),
    detectorOn(server.url),
    detectorOn(server.url),
  ])
  await until(() => detectors.every((each) => each.detectors().length === 3))
  const caches = await fleetOf(server, 2, { rules }, 3)
  const keys = [...keysNamed('a'), ...keysNamed('b')]

  await heat(caches, keys)

  await until(() =>
    detectors.every(
      (each) => each.hotKeys('shop').total === keys.length && each.instances('shop').length === 2,
    ),
  )
  const shares = detectors.map((each) => each.counters().promotions)
  expect(Math.min(...shares)).toBeGreaterThan(0)
  expect(shares.reduce((sum, share) => sum + share)).toBe(keys.length)
  await until(() => detectors.filter((each) => each.isLeader).length === 1)
})

test('keys stay hot while a replica joins and is killed, and detection becomes whole again', async () => {
  const server = await redisServer()
  const survivor = await detectorOn(server.url)
  const caches = await fleetOf(server, 2, { rules })
  const cooled = []
  for (const source of [survivor, ...caches]) source.on('cooled', ({ key }) => cooled.push(key))
  const keys = keysNamed('old')
  await heat(caches, keys)

  const doomed = runCli(['--redis', server.url, '--port', '0'])
  await until(() => caches.every((cache) => cache.stats().detectors === 2), { timeout: 40_000 })
  await heat(caches, keysNamed('shared'))
  await until(() => survivor.detectors().find(({ self }) => !self).counters.promotions > 0)
  await until(() => survivor.hotKeys('shop').total === 80)
  doomed.child.kill('SIGKILL')
  await until(() => caches.every((cache) => cache.stats().detectors === 1))
  await heat(caches, keysNamed('new'))

  // A key whose window stayed behind with the dead replica would cool within four samples.
  let samples = 0
  survivor.on('sample', () => samples++)
  await until(() => samples > 4)
  expect(survivor.hotKeys('shop').total).toBe(120)
  expect(cooled).toEqual([])
  expect(keys.filter((key) => !caches[1].isHot(key))).toEqual([])
})

test('with every detector dead, reports stop and reads go on', async () => {
  const server = await redisServer()
  const detector = runCli(['--redis', server.url, '--port', '0'])
  await detector.ready()
  const [cache] = await fleetOf(server, 1, { rules })
  await cache.client.set('key', 'value')
  let reads = 0
  every(5, async () => {
    if ((await cache.client.get('key').catch(() => {})) === 'value') reads++
  })
  await until(() => cache.stats().reports > 0)

  detector.child.kill('SIGKILL')
  await until(() => cache.stats().detectors === 0)
  await until(async () => !(await server.command('client', 'list')).includes('hotkeep:fleet:send'))
  const [published, readsBefore] = [await server.calls('publish'), reads]
  await until(() => reads > readsBefore + 60)

  expect(await server.calls('publish')).toBe(published)
  expect(cache.stats()).toMatchObject({ errors: 0 })
})

test('the fleet comes back by itself after Redis restarts', async () => {
  const server = await redisServer()
  const detector = await detectorOn(server.url, { port: 0 })
  const caches = await fleetOf(server, 2, { rules })

  await server.kill()
  await until(() => !detector.health().ready && caches.every((cache) => cache.stats().detectors === 0))
  expect((await fetch(`${detector.url}/health`)).status).toBe(200)
  await server.restart()

  await until(() => caches.every((cache) => cache.stats().detectors === 1))
  await heat(caches, ['key'])
  await until(() => detector.health().ready && detector.health().problems.length === 0)
})
