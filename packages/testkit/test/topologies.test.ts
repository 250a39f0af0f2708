import { describe, test } from 'vitest'
import { sleep, startCluster, startSentinel, until } from '../src/index.js'

// These mostly wait on the servers' own timers, so they run side by side.
describe.concurrent('topologies', { timeout: 120_000 }, () => {
  test('Sentinel fails over on request, behind proxies', async ({ expect, onTestFinished }) => {
    const group = await startSentinel({ proxied: true })
    onTestFinished(() => group.stop())
    const client = group.client({ connectionName: 'app', failoverDetector: true })
    await client.set('k', 'v')
    expect(await client.wait(1, 15_000)).toBe(1)
    expect(group.proxyOf(group.master).find((one) => one.name === 'app')).toBeDefined()

    expect(await group.failover()).toBe(group.replica)
    expect(await group.currentMaster()).toBe(group.replica)
    await until(() => group.proxyOf(group.replica).find((one) => one.name === 'app'))
    expect(await client.get('k')).toBe('v')
  })

  test('Sentinel fails over after a stall', async ({ expect, onTestFinished }) => {
    const group = await startSentinel()
    onTestFinished(() => group.stop())
    const logged = group.sentinels[0].log.length
    for (const sentinel of group.sentinels) sentinel.pause()
    await sleep(2500)
    for (const sentinel of group.sentinels) sentinel.resume()
    expect(await group.failover()).toBe(group.replica)
    const info = await group.sentinels[0].command('info', 'server')
    expect(group.sentinels[0].log.includes('+tilt', logged)).toBe(info.includes('redis_version:6.'))
  })

  test('Sentinel replaces a killed master by itself', async ({ expect, onTestFinished }) => {
    const group = await startSentinel({ downAfter: 1000 })
    onTestFinished(() => group.stop())
    await group.master.kill()
    await until(async () => (await group.currentMaster()) === group.replica, { timeout: 90_000 })
    expect(await group.replica.command('set', 'k', 'v')).toBe('OK')
  })

  test('a Cluster reshards, grows and shrinks with its keys', async ({ expect, onTestFinished }) => {
    const group = await startCluster({ proxied: true })
    onTestFinished(() => group.stop())
    const client = group.client()
    const keys = Array.from({ length: 300 }, (_, i) => (i < 250 ? `{tag}${i}` : `key${i}`))
    await Promise.all(keys.map((key) => client.set(key, key)))
    expect(await group.nodeOf('{tag}').command('get', '{tag}1')).toBe('{tag}1')

    const added = await group.addNode()
    await group.moveSlot(group.slotOf('{tag}'), added)
    expect(group.nodeOf('{tag}')).toBe(added)
    expect(await added.command('dbsize')).toBe(250)
    expect(await client.get('{tag}1')).toBe('{tag}1')
    expect(group.proxyOf(added).find((one) => one.sent.includes('{tag}1'))).toBeDefined()

    await group.removeNode(group.nodes[0])
    expect(group.masters).toHaveLength(3)
    const fresh = group.client()
    expect(await Promise.all(keys.map((key) => fresh.get(key)))).toEqual(keys)
  })

  test('a Cluster fails over from a live master and from a dead one', async ({ expect, onTestFinished }) => {
    const group = await startCluster({ replicas: 1 })
    onTestFinished(() => group.stop())
    await group.client().set('k', 'v')
    const first = group.nodeOf('k')

    const second = await group.failover(first)
    expect(group.nodeOf('k')).toBe(second)
    expect(group.replicaOf(second)).toBe(first)

    await second.kill()
    expect(await group.failover(second)).toBe(first)
    expect(await until(() => group.nodeOf('k').command('get', 'k'))).toBe('v')
  })
})
