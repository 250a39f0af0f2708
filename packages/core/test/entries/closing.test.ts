import { startCluster, startRedis, startSentinel, until } from '@hotkeep/testkit'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createHotCache } from '../../src/index.js'
import { collect, setUp } from '../fixture.js'
import { COLD, TTL, times } from './database.js'

async function started(starting) {
  const group = await starting
  onTestFinished(() => group.stop())
  return group
}

function cacheOn(client) {
  const cache = createHotCache(client, COLD)
  onTestFinished(() => cache.close())
  return cache
}

function lossesOf(cache) {
  const errors = collect(cache, 'error')
  return () => errors.filter(({ code }) => code === 'INVALIDATIONS_LOST').map(({ message }) => message)
}

const untilItHas = (server, name) =>
  until(async () => String(await server.command('keys', name)) === name, { timeout: 30_000 })

describe('close() after a recent write', { timeout: 120_000 }, () => {
  test('repeats on the new master what a replaced Sentinel master still took', async () => {
    const group = await started(startSentinel())
    const client = group.client()
    const [writer, seeder] = [cacheOn(client), cacheOn(group.client())]
    const losses = lossesOf(writer)
    for (const key of ['deleted', 'replaced']) await seeder.getOrLoad(key, () => 'old', TTL)
    await untilItHas(group.replica, seeder.entryKey('replaced'))
    await writer.ready()
    const next = await group.failover()
    const filter = cacheOn(group.client()).bloom('ids')
    await filter.rebuild(() => [1], { capacity: 100, errorRate: 1e-9 })
    await Promise.all([
      writer.invalidate('deleted'),
      writer.set('replaced', 'new', TTL),
      writer.bloom('ids').add(2),
    ])
    const stored = () => next.command('exists', writer.entryKey('deleted'), writer.entryKey('replaced'))
    expect(await stored()).toBe(2)

    await writer.close()

    expect([await stored(), await filter.mightHave([2, 3]), losses()]).toEqual([0, [true, false], []])
  })

  test("repeats on a Cluster's new master what the old one took with it", async () => {
    const group = await started(startCluster({ replicas: 1, nodeTimeout: 3000 }))
    const writer = cacheOn(group.client())
    const losses = lossesOf(writer)
    const name = writer.entryKey('k')
    const [master, replica] = [group.nodeOf(name), group.replicaOf(group.nodeOf(name))]
    await writer.getOrLoad('k', () => 'old', TTL)
    await untilItHas(replica, name)
    // The replica cannot log in again, so it misses the invalidation.
    await replica.command('config', 'set', 'masterauth', 'wrong')
    await replica.command('config', 'set', 'masteruser', 'nobody')
    await master.command('client', 'kill', 'type', 'replica')
    await writer.invalidate('k')
    await master.kill()

    await writer.close()

    expect([await replica.command('keys', name), losses()]).toEqual([[], []])
  })

  test('confirms every master of a healthy Cluster, and leaves no key behind', async () => {
    const group = await started(startCluster({ replicas: 1 }))
    const writer = cacheOn(group.client({ keyPrefix: 'shop:' }))
    const errors = collect(writer, 'error')
    await writer.invalidate(times(30, String))

    await writer.close()

    expect(errors).toEqual([])
    for (const master of group.masters)
      expect([await master.calls('wait'), await master.command('keys', '*~hk:*')]).toEqual([1, []])
  })

  test.each([
    ['waits for a replica that is behind', true, []],
    ['reports a replica that never catches up', false, [expect.stringMatching(/0 of the 1 replicas/)]],
  ])('%s', async (_, resumes, expected) => {
    const { server, instance } = await setUp()
    const replica = await started(startRedis({ args: ['--replicaof', server.host, `${server.port}`] }))
    const writer = await instance(COLD)
    const losses = lossesOf(writer)
    await writer.getOrLoad('k', () => 'old', TTL)
    await untilItHas(replica, writer.entryKey('k'))
    await until(async () => /state=online.*lag=0/.test(await server.command('info', 'replication')))
    replica.pause()
    await writer.invalidate('k')

    let isClosed = false
    const closed = writer.close().then(() => (isClosed = true))
    await until(async () => isClosed || (await server.calls('wait')) > 1)
    expect(isClosed).toBe(false)
    if (resumes) replica.resume()
    await closed

    expect(losses()).toEqual(expected)
  })

  test.each([
    ['is out of memory', ['config', 'set', 'maxmemory', '1']],
    ['denies WAIT', ['acl', 'setuser', 'default', '-wait']],
    ['denies scripts', ['acl', 'setuser', 'default', '-eval']],
  ])('reports no loss where a master with a replica %s', async (_, command) => {
    const { server, instance } = await setUp()
    const replica = await started(startRedis({ args: ['--replicaof', server.host, `${server.port}`] }))
    const writer = await instance(COLD)
    const losses = lossesOf(writer)
    await writer.getOrLoad('k', () => 'old', TTL)
    await untilItHas(replica, writer.entryKey('k'))
    await server.command(...command)

    await writer.invalidate('k')
    await writer.close()

    expect(losses()).toEqual([])
  })

  test('costs a server with no replicas one INFO, and none if nothing was written', async () => {
    const { server, instance } = await setUp()
    const [reader, writer] = [await instance(COLD), await instance(COLD)]
    await reader.getOrLoad('k', () => 'old', TTL)
    await writer.invalidate('k')
    const monitor = await server.client().monitor()
    onTestFinished(() => monitor.disconnect())
    const seen = []
    monitor.on('monitor', (_, args) => seen.push(args.join(' ')))

    await reader.close()
    await server.command('echo', 'between')
    await writer.close()
    await server.command('echo', 'end')

    await until(() => seen.includes('echo end'))
    expect(seen.filter((line) => /^echo|replication|^wait|closing/.test(line))).toEqual([
      'echo between',
      'info replication',
      'echo end',
    ])
  })

  test('reports a lone server that is down, but not a client that has quit', async () => {
    const { server, instance } = await setUp()
    const [quitter, writer] = [await instance(COLD), await instance(COLD)]
    const losses = [lossesOf(quitter), lossesOf(writer)]
    await Promise.all([quitter.invalidate('k'), writer.invalidate('k')])

    await quitter.client.quit()
    await quitter.close()
    await server.kill()
    await writer.close()

    expect(losses.map((lost) => lost().length)).toEqual([0, 1])
  })
})
