import { startCluster, until } from '@hotkeep/testkit'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { join, linkedPorts, PATIENT, sdkConnections, VARIANTS } from './fleet.js'

let group
beforeAll(async () => {
  group = await startCluster({ replicas: 1 })
})
afterAll(() => group?.stop())

const joinAll = (options = {}) =>
  Promise.all(VARIANTS.map((variant) => join(group, { ...variant, ...options })))

async function setOnBoth(key, value) {
  const master = group.nodeOf(key)
  const replica = group.replicaOf(master).client({ readOnly: true })
  await master.command('set', key, value)
  await until(async () => (await replica.get(key)) === value, { timeout: 45_000 })
}

/** Keeps every replica of `master` from syncing again, until the test ends. They go on answering. */
async function stopReplication(master) {
  await master.command('acl', 'setuser', 'default', '-psync', '-sync')
  await master.command('client', 'kill', 'type', 'replica')
  // SYNC stays denied. A replica falls back to it, and one that got through with it would hear nothing more.
  onTestFinished(() => master.command('acl', 'setuser', 'default', '+psync'))
}

test('with scaleReads, a lagging replica never fills a copy', async () => {
  await setOnBoth('b', 'old')
  const fleet = await joinAll({ client: { scaleReads: 'slave' }, cache: PATIENT })
  for (const one of fleet) expect(await one.local('b')).toBe('old')
  await stopReplication(group.nodeOf('b'))
  await fleet[1].redis.set('b', 'new')
  for (const one of fleet) {
    await one.untilLocal('b', 'new')
    expect(await one.plain.get('b')).toBe('old')
  }
  for (const master of group.masters) expect(await sdkConnections(group.replicaOf(master))).toEqual([])
})

test('after a manual failover, idle instances move to the new master', { timeout: 120_000 }, async () => {
  await setOnBoth('c', 'old')
  const fleet = await joinAll()
  for (const one of fleet) expect(await one.local('c')).toBe('old')
  const old = group.nodeOf('c')
  const next = await group.failover(old)
  for (const one of fleet) await until(() => linkedPorts(one).includes(next.port))
  await until(async () => (await sdkConnections(old)).length === 0)
  await next.command('set', 'c', 'new')
  for (const one of fleet) await one.untilLocal('c', 'new')
})

test('a lock does not vouch for copies from a master that has stepped down', {
  timeout: 120_000,
}, async () => {
  await setOnBoth('a', 'old')
  const old = group.nodeOf('a')
  // No heartbeat falls within the test, so only the fence can notice.
  const one = await join(group, { cache: { maxStale: '1h' } })
  expect(await one.local('a')).toBe('old')
  await stopReplication(group.replicaOf(old))
  const next = await group.failover(old)
  await next.command('set', 'a', 'new')
  expect(group.nodeOf('{b}lock')).not.toBe(next)
  expect(await one.redis.set('{b}lock', 'mine', 'NX')).toBe('OK')
  expect(await one.redis.get('a')).toBe('new')
})

test('a killed master is replaced, and its keys are held again', { timeout: 120_000 }, async () => {
  await setOnBoth('b', 'before')
  const fleet = await joinAll()
  for (const one of fleet) expect(await one.local('b')).toBe('before')
  const old = group.nodeOf('b')
  await old.kill()
  const next = await group.failover(old)
  await next.command('set', 'b', 'after')
  for (const one of fleet) {
    await one.untilLocal('b', 'after')
    expect(linkedPorts(one)).not.toContain(old.port)
  }
})
