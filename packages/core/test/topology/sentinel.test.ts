import { sleep, startSentinel, until } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { join, linkedPorts, PATIENT, sdkConnections, VARIANTS } from './fleet.js'

async function setUp() {
  const group = await startSentinel({ proxied: true, downAfter: 120_000 })
  onTestFinished(() => group.stop())
  const admin = group.master.client()
  await admin.set('k', 'old')
  await until(async () => (await group.replica.command('get', 'k')) === 'old')
  return group
}

test('when the old master goes on answering, each instance follows its own client', {
  timeout: 180_000,
}, async () => {
  const group = await setUp()
  const [oldPort, newPort] = [group.master, group.replica].map((server) => group.proxyOf(server).port)
  const joinAll = (failoverDetector) =>
    Promise.all(
      VARIANTS.map((variant) => join(group, { ...variant, client: { failoverDetector }, cache: PATIENT })),
    )
  const [movers, stayers] = [await joinAll(true), await joinAll(false)]
  for (const one of [...movers, ...stayers]) expect(await one.local('k')).toBe('old')
  // The sentinels cannot demote the old master now, so it answers for as long as the test needs.
  await group.master.command('acl', 'setuser', 'default', '-slaveof', '-replicaof')

  await group.failover()
  await group.replica.command('set', 'k', 'new')
  for (const mover of movers) {
    await until(async () => (await mover.plain.get('k')) === 'new')
    expect(await mover.redis.get('k')).toBe('new')
    expect(await mover.local('k')).toBe('new')
    expect(linkedPorts(mover)).toEqual([newPort])
  }
  for (const stayer of stayers) {
    expect(await stayer.plain.get('k')).toBe('old')
    expect(await stayer.local('k')).toBe('old')
    expect(linkedPorts(stayer)).toEqual([oldPort])
  }

  // Only the callers' connections go: the SDK's own could still get answers from the old master.
  for (const connection of group.proxyOf(group.master).connections) {
    if (!connection.name?.startsWith('hotkeep:')) connection.cut()
  }
  for (const stayer of stayers) {
    await until(async () => (await stayer.plain.get('k')) === 'new')
    expect(await stayer.redis.get('k')).toBe('new')
    expect(await stayer.local('k')).toBe('new')
  }
  await until(async () => (await sdkConnections(group.master)).length === 0)
  await movers[1].redis.set('k', 'newer')
  for (const one of [...movers, ...stayers]) await one.untilLocal('k', 'newer')
})

test('a master that hangs and is replaced: copies end in time and come back from its successor', {
  timeout: 180_000,
}, async () => {
  const group = await setUp()
  const client = { failoverDetector: true }
  const fleet = await Promise.all(VARIANTS.map((variant) => join(group, { ...variant, client })))
  for (const one of fleet) expect(await one.local('k')).toBe('old')
  for (const server of [group.replica, ...group.sentinels]) expect(await sdkConnections(server)).toEqual([])

  group.master.pause()
  // The promise is about time: the default maxStale.
  await sleep(1000)
  const hits = () => fleet.map(({ cache }) => cache.stats().localHits)
  const before = hits()
  for (const { redis } of fleet) redis.get('k').catch(() => {})
  expect(hits()).toEqual(before)

  await group.failover()
  await group.master.kill()
  await group.replica.command('set', 'k', 'new')
  for (const one of fleet) await one.untilLocal('k', 'new')
  expect(await fleet[0].cache.getOrLoad('entry', () => 1, { ttl: '1m' })).toBe(1)
})
