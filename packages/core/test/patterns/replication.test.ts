import { startCluster, startProxy, startRedis, startSentinel, until } from '@hotkeep/testkit'
import { describe, expect, test } from 'vitest'
import { attachedReplicas, MISSING_REPLICA_MS, ReplicaHistory } from '../../src/driver/replica-count.js'
import { promotable } from '../../src/driver/sentinels.js'
import { flashSale, withLock } from '../../src/patterns/index.js'
import { code, hold, owned, range } from './fixture.js'

const AT_ONCE = { wait: '0ms' }
const UNCONFIRMED = code('NOT_REPLICATED')
const NO_SYNC_DELAY = ['--repl-diskless-sync-delay', '0']

async function addReplica(master, port = master.port) {
  const online = async () => attachedReplicas(String(await master.command('info', 'replication')))
  const before = await online()
  const replica = await owned(startRedis({ args: ['--replicaof', master.host, `${port}`] }))
  await until(async () => (await online()) > before && (await replica.command('role'))[3] === 'connected')
  return replica
}

/** Repeats a call for as long as it is not confirmed, as a user would. */
const confirmed = async (call) =>
  (
    await until(() =>
      call().then(
        (result) => ({ result }),
        (error) => (error.code === 'NOT_REPLICATED' ? undefined : Promise.reject(error)),
      ),
    )
  ).result

describe('a planned Sentinel failover', () => {
  test.each([1, 2])('with %i replicas sells no place twice, and grants no lock twice', async (replicas) => {
    const group = await owned(startSentinel({ args: NO_SYNC_DELAY }))
    const { master, sentinels } = group
    if (replicas === 2) {
      const second = await addReplica(master)
      await second.command('config', 'set', 'replica-priority', 200)
      // A reset makes the sentinels look for replicas at once.
      for (const sentinel of sentinels) await sentinel.command('sentinel', 'reset', group.name)
      const linked = async (sentinel) =>
        (await sentinel.command('sentinel', 'replicas', group.name)).filter((one) => one.includes('ok'))
          .length
      await until(async () => (await Promise.all(sentinels.map(linked))).every((count) => count === 2))
      // The second replica goes on following the old master, and acknowledging its writes.
      await second.command('acl', 'setuser', 'default', '-slaveof', '-replicaof')
    }
    await master.command('acl', 'setuser', 'default', '-slaveof', '-replicaof')

    // One client has seen the replicas. Two have only connected, one of them without the sentinels.
    const lastSentinel = group.clientOptions.sentinels.slice(2)
    const [used, fresh, plain] = [group.client(), group.client({ sentinels: lastSentinel }), master.client()]
    await confirmed(() => flashSale(used, 'crowd').open({ stock: 500 }))
    await Promise.all([fresh.ping(), plain.ping()])
    expect(await confirmed(() => flashSale(used, 'crowd').enter('early'))).toEqual({
      won: true,
      position: 1,
    })
    const kept = await hold(used, 'kept', { ttl: '1h' })
    const expiring = await hold(used, 'expiring', { ttl: '4s' })

    await sentinels[0].command('sentinel', 'failover', group.name)
    await until(async () => (await group.replica.command('role'))[0] === 'master')
    const onOld = [used, fresh, plain].map(async (client, at) => {
      const sale = flashSale(client, 'crowd')
      const calls = range(300).map((user) => sale.enter(`old-${at}-${user}`))
      const results = await Promise.allSettled([...calls, withLock(client, `lock-${at}`, () => {}, AT_ONCE)])
      return results.map(({ reason }) => reason?.code)
    })
    const codes = new Set((await Promise.all(onOld)).flat())
    codes.delete('LOCK_TIMEOUT')
    expect(codes).toEqual(new Set(['NOT_REPLICATED']))
    const stale = flashSale(used, 'crowd')
    await expect(stale.take({ count: 10 })).rejects.toMatchObject(UNCONFIRMED)
    await expect(stale.winners()).rejects.toMatchObject(UNCONFIRMED)

    await until(async () => (await group.currentMaster()) === group.replica)
    const other = group.client()
    const sale = flashSale(other, 'crowd')
    const outcomes = await confirmed(() => Promise.all(range(1000).map((user) => sale.enter(user))))
    expect(outcomes.filter(({ won }) => won)).toHaveLength(499)
    expect(await sale.enter('early')).toEqual({ won: true, position: 1 })
    await expect(withLock(other, 'kept', () => {}, AT_ONCE)).rejects.toMatchObject(code('LOCK_TIMEOUT'))
    // The old master goes on extending this lock, which the new one lets expire.
    expect(await withLock(other, 'expiring', () => expiring.lock.signal.aborted)).toBe(true)
    await expect(expiring.release()).rejects.toThrow(/confirmed no extension.*failover/)
    await kept.release()
  })
})

describe('a master with a replica', () => {
  async function setUp(...rights) {
    const master = await owned(startRedis({ args: NO_SYNC_DELAY }))
    const link = await owned(startProxy(master.port))
    const replica = await addReplica(master, link.port)
    await master.command('acl', 'setuser', 'app', 'on', '>secret', '~*', '&*', '+@all', ...rights)
    const client = master.client({
      username: 'app',
      password: 'secret',
      enableReadyCheck: false,
      keyPrefix: 'shop:',
    })
    const sale = flashSale(client, 'sale')
    await confirmed(() => sale.open({ stock: 5 }))
    return { master, link, replica, client, sale }
  }

  test.each([[[]], [['-info', '-role']]])(
    'tells of nothing that the replica lacks, with rights %j',
    async (rights) => {
      const { link, replica, client, sale } = await setUp(...rights)
      link.silence()
      const entering = sale.enter('ann').catch((error) => error)
      await expect(withLock(client, 'lock', () => {}, { wait: '2500ms' })).rejects.toMatchObject(UNCONFIRMED)
      expect((await entering).message).toMatch(/0 of the 1 replicas of .* acknowledged/)
      const waiting = withLock(client, 'lock', () => replica.command('exists', 'shop:hk:@lock:1:{lock}'))
      link.heal()
      expect(await waiting).toBe(1)
      expect(await confirmed(() => sale.enter('ann'))).toEqual({ won: true, position: 1 })
      expect(await replica.command('hget', 'shop:hk:@sale:1:{sale}', 'u:ann')).toBe('1')
    },
  )

  test('does not report a place as given back until the replica has that', async () => {
    const { link, replica, sale } = await setUp()
    await confirmed(() => sale.enter('ann'))
    link.silence()
    await expect(sale.giveBack('ann')).rejects.toMatchObject(UNCONFIRMED)
    link.heal()
    expect(await confirmed(() => sale.giveBack('ann'))).toBe(false)
    expect(await replica.command('hget', 'shop:hk:@sale:1:{sale}', 'u:ann')).toBe('-1')
  })

  test('does not report a restock or a removal until the replica has it', async () => {
    const { link, replica, sale } = await setUp()
    const key = 'shop:hk:@sale:1:{sale}'
    await sale.restock(1)
    expect(await replica.command('hget', key, 'stock')).toBe('6')
    link.silence()
    const message = expect.stringContaining('status()')
    await expect(sale.restock(1)).rejects.toMatchObject({ ...UNCONFIRMED, message })
    await expect(sale.remove()).rejects.toMatchObject(UNCONFIRMED)
    await expect(sale.remove()).rejects.toMatchObject(UNCONFIRMED)
    link.heal()
    await confirmed(() => sale.remove())
    expect(await replica.command('exists', key)).toBe(0)
  })

  test.each([
    ['restock', (sale) => sale.restock(1)],
    ['removal', (sale) => sale.remove()],
  ])('tells of no %s that the confirming server lacks', async (_, change) => {
    const { master } = await setUp()
    const [admin, key] = [master.client(), 'shop:hk:@sale:1:{sale}']
    const proxy = await owned(startProxy(master.port))
    const far = flashSale(master.client({ port: proxy.port, keyPrefix: 'shop:' }), 'sale')
    await confirmed(() => far.enter('bob'))
    const before = await admin.dumpBuffer(key)
    proxy.find(({ name }) => name === 'hotkeep:wait').holdRequests()
    const changing = change(far).catch((error) => error)
    await until(async () => (await admin.hget(key, 'stock')) !== '5')
    await admin.restore(key, 0, before, 'REPLACE')
    proxy.heal()
    expect(await changing).toMatchObject(UNCONFIRMED)
  })

  test("never sends WAIT on the caller's connection, and shares one among many locks", async () => {
    const { master, client } = await setUp()
    const before = await master.calls('wait')
    await Promise.all(range(200).map((name) => withLock(client, `${name}`, () => {})))
    expect((await master.calls('wait')) - before).toBeLessThan(100)
    const waiters = String(await master.command('client', 'list')).match(/.*cmd=wait.*/g)
    expect(waiters).toEqual([expect.stringContaining('name=hotkeep:wait')])
  })

  test('still notices a promotion where WAIT is refused', async () => {
    const { master, replica, sale } = await setUp('-wait')
    expect(await sale.enter('ann')).toEqual({ won: true, position: 1 })
    await replica.command('replicaof', 'no', 'one')
    await until(async () => /connected_slaves:0/.test(await master.command('info', 'replication')))
    await expect(sale.enter('bob')).rejects.toMatchObject(UNCONFIRMED)
  })

  test('leaves its count of replicas for new clients, for a limited time once one is missing', async () => {
    const { master, replica, client } = await setUp()
    await replica.kill()
    await until(async () => /connected_slaves:0/.test(await master.command('info', 'replication')))
    const enter = () => flashSale(master.client({ keyPrefix: 'shop:' }), 'sale').enter('ann')
    await expect(enter()).rejects.toMatchObject(UNCONFIRMED)
    expect(await client.pttl('hk:@replicas:1')).toSatisfy((ms) => ms > 0 && ms <= MISSING_REPLICA_MS)
    await client.del('hk:@replicas:1')
    expect(await enter()).toEqual({ won: true, position: 1 })
  })

  test('works where WAIT, INFO and ROLE are all refused', async () => {
    const { client, sale } = await setUp('-wait', '-info', '-role')
    expect(await withLock(client, 'lock', () => sale.enter('ann'))).toEqual({ won: true, position: 1 })
  })

  test('tells of no win that the confirming server lacks', async () => {
    const { master } = await setUp()
    const rewind = async () => master.command('hdel', 'shop:hk:@sale:1:{sale}', 'u:ann')
    const proxy = await owned(startProxy(master.port))
    const far = flashSale(master.client({ port: proxy.port, keyPrefix: 'shop:' }), 'sale')
    await confirmed(() => far.enter('bob'))
    proxy.find(({ name }) => name === 'hotkeep:wait').holdRequests()
    const entering = far.enter('ann')
    await until(rewind)
    proxy.heal()
    await expect(entering).rejects.toThrow('the master no longer has it')
  })
})

test('a Cluster confirms on the node that has the key, also while its slot moves', async () => {
  const cluster = await owned(startCluster({ replicas: 1, proxied: true, args: NO_SYNC_DELAY }))
  const client = cluster.client()
  const sale = flashSale(client, 'moving')
  await confirmed(() => sale.open({ stock: 5 }))
  const [slot, from] = [cluster.slotOf('moving'), cluster.nodeOf('moving')]
  const to = cluster.masters.find((node) => node !== from)
  await to.command('cluster', 'setslot', slot, 'importing', await from.command('cluster', 'myid'))
  await from.command('cluster', 'setslot', slot, 'migrating', await to.command('cluster', 'myid'))
  await from.command('migrate', to.host, to.port, 'hk:@sale:1:{moving}', 0, 30_000)
  expect(await withLock(client, 'moving', () => confirmed(() => sale.enter('ann')))).toMatchObject({
    won: true,
  })
  cluster.replicaOf(to).pause()
  await expect(sale.enter('bob')).rejects.toMatchObject(UNCONFIRMED)
  cluster.replicaOf(to).resume()
})

test('a replica that has left is waited for, but not for ever, and not on a new master', () => {
  const history = new ReplicaHistory()
  const steps = [
    [2, 'a', 0],
    [1, 'a', 100_000],
    [1, 'a', 99_999 + MISSING_REPLICA_MS],
    [1, 'a', 100_000 + MISSING_REPLICA_MS],
    [0, 'b', 100_001 + MISSING_REPLICA_MS],
  ]
  expect(steps.map((step) => history.expected(...step))).toEqual([2, 2, 2, 1, 0])
})

test("a sentinel's silent replica counts only while that sentinel is cut off from its peers", () => {
  const [up, down] = [{ 'last-ok-ping-reply': '500' }, { 'last-ok-ping-reply': '9000' }]
  const replica = (fields) => ({ 'master-host': '10.0.0.1', 'master-link-down-time': '0', ...up, ...fields })
  expect(promotable([replica(), replica(down)], [up, down])).toBe(1)
  expect(promotable([replica(), replica(down)], [down, down])).toBe(2)
  const unusable = [
    { 'master-host': '?' },
    { 'master-link-down-time': '-1000' },
    { 'master-link-down-time': '60000' },
  ]
  expect(promotable(unusable.map(replica), [up, up])).toBe(0)
})
