import {
  HOSTED_SHAPES,
  startCluster,
  startGateway,
  startProxy,
  startRedis,
  startTwemproxy,
  until,
} from '@hotkeep/testkit'
import { Redis } from 'ioredis'
import { Cluster as Cluster5 } from 'ioredis5'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createHotCache } from '../../src/index.js'
import { flashSale, onlineCount, update, withLock, withTtl } from '../../src/patterns/index.js'
import { hold, owned, range } from './fixture.js'

/** Runs every script of the patterns. */
async function useEveryPattern(redis) {
  expect(await withLock(redis, 'lock', () => 'held')).toBe('held')
  for (const key of range(5)) expect(await update(redis, `n:${key}`, (old) => Number(old) + 1)).toBe(1)
  const expiring = withTtl(redis, '1m')
  const writes = [
    expiring.hset('hash', { a: 1 }),
    expiring.sadd('set', 'a'),
    expiring.lpush('left', 'a'),
    expiring.rpush('right', 'a'),
    expiring.zadd('sorted', 1, 'a'),
  ]
  expect(await Promise.all(writes)).toEqual([1, 1, 1, 1, 1])
  const sale = flashSale(redis, 'sale')
  await sale.open({ stock: 1 })
  await sale.restock(1)
  await sale.enter('ann')
  expect(await sale.take()).toEqual([{ userId: 'ann', position: 1 }])
  expect([await sale.ack('ann'), await sale.winners(), await sale.giveBack('ann')]).toEqual([
    true,
    ['ann'],
    true,
  ])
  expect(await sale.status()).toEqual({ stock: 2, left: 2 })
  await sale.remove()
  const online = onlineCount(redis, 'site')
  online.heartbeat('ann')
  await online.close()
  expect(await online.count()).toBe(1)
}

test('a plain client works on a server with slots, with scripts that a checking proxy accepts', async () => {
  const server = await owned(startRedis({ args: ['--cluster-enabled', 'yes'] }))
  await server.command('cluster', 'addslots', ...range(16_384))
  await until(async () => /cluster_state:ok/.test(await server.command('cluster', 'info')))
  const proxy = await owned(startProxy(server.port))
  await useEveryPattern(server.client({ port: proxy.port, keyPrefix: 'shop:' }))

  const { sent } = proxy.connections[0]
  const calls = new Set(sent.match(/redis\.p?call\([^,)]*(, [^,)]*)?/g))
  expect(calls.size).toBeGreaterThan(20)
  const accepted = /\(('(TIME|INFO)'$|'(PUBLISH|PUBSUB)', |'\w+', KEYS\[\d\]$)/
  expect([...calls].filter((call) => !accepted.test(call))).toEqual([])
})

test('the patterns work through a proxy that routes a script by its first key, and hangs up on INFO', async () => {
  const shards = await Promise.all(range(2).map(() => owned(startRedis())))
  const proxy = await owned(startTwemproxy(shards.map(({ port }) => port)))
  const redis = new Redis(proxy.port, '127.0.0.1', {
    protocol: 2,
    enableReadyCheck: false,
    disableClientInfo: true,
  })
  onTestFinished(() => redis.disconnect())
  await useEveryPattern(redis)
})

test.each(Object.keys(HOSTED_SHAPES))('the patterns work on %s', async (name) => {
  const gateway = await owned(startGateway(HOSTED_SHAPES[name]))
  const redis = new Redis(gateway.url, name === 'Envoy' ? { protocol: 2, enableReadyCheck: false } : {})
  onTestFinished(() => redis.disconnect())
  await useEveryPattern(redis)
  const other = redis.duplicate()
  onTestFinished(() => other.disconnect())
  const { release } = await hold(other, 'busy')
  const waiting = withLock(redis, 'busy', () => 'mine')
  await until(async () => (await other.get('hk:@lock:1:{busy}')).includes('='))
  await release()
  expect(await waiting).toBe('mine')
})

describe('while a slot migrates', () => {
  const QUICK = { retryDelayOnTryAgain: 1, retryDelayOnFailover: 20 }
  const increment = (old) => Number(old) + 1
  let cluster
  beforeAll(async () => {
    cluster = await startCluster({ proxied: true })
  })
  afterAll(() => cluster.stop())

  /** Starts to move the slot of `tag`, and moves just these keys. */
  async function beginMigration(tag, ...keys) {
    const [slot, from] = [cluster.slotOf(tag), cluster.nodeOf(tag)]
    const to = cluster.masters.find((node) => node !== from)
    await to.command('cluster', 'setslot', slot, 'importing', await from.command('cluster', 'myid'))
    await from.command('cluster', 'setslot', slot, 'migrating', await to.command('cluster', 'myid'))
    for (const key of keys) await from.command('migrate', to.host, to.port, key, 0, 30_000)
    return () => cluster.moveSlot(slot, to)
  }

  async function wrapped() {
    const cache = createHotCache(cluster.client(QUICK), { rules: [{ match: '*' }] })
    onTestFinished(() => cache.close())
    await cache.ready()
    return cache.client
  }

  function older() {
    const options = { ...QUICK, natMap: cluster.natMap, keyPrefix: 'shop:', enableAutoPipelining: true }
    const client = new Cluster5(cluster.seeds, options)
    onTestFinished(() => client.disconnect())
    return client
  }

  test.each([
    ['ioredis 6', () => cluster.client(QUICK)],
    ['ioredis 5 with a prefix and autopipelining', older],
    ['cache.client', wrapped],
  ])('all but the orders of a sale go on, through %s', async (tag, connect) => {
    const redis = await connect()
    const [moved, stays, list] = ['moved', 'stays', 'list'].map((name) => `{${tag}}:${name}`)
    const [sale, online] = [flashSale(redis, tag), onlineCount(redis, tag)]
    await sale.open({ stock: 1 })
    for (const key of [moved, stays]) await redis.set(key, 1)
    const finish = await beginMigration(tag, (redis.options.keyPrefix ?? '') + moved)
    for (const round of [1, 2]) {
      for (const key of [moved, stays]) {
        // This makes a copy, which the update must end. An autopipeline of ioredis 5 fails even a GET here.
        if (connect !== older) expect(await redis.get(key)).toBe(String(round))
        expect(await update(redis, key, increment)).toBe(round + 1)
      }
      expect(await withTtl(redis, '1m').rpush(list, 'a')).toBe(round)
    }
    await sale.restock(1)
    online.heartbeat('ann')
    await online.close()
    expect([
      await online.count(),
      await withLock(redis, tag, () => sale.enter('ann')),
      await sale.status(),
    ]).toEqual([1, { won: true, position: 1 }, { stock: 2, left: 1 }])
    await finish()
  })

  test("a sale's orders wait for the move, and then take effect once", async () => {
    const sale = flashSale(cluster.client(QUICK), 'orders')
    await sale.open({ stock: 5 })
    await Promise.all(['ann', 'bob'].map((user) => sale.enter(user)))
    const finish = await beginMigration('orders')
    await Promise.all(cluster.masters.map((node) => node.command('config', 'resetstat')))
    const waiting = Promise.all([sale.take(), sale.giveBack('bob')])
    // This is more than ioredis tries by itself.
    const refusals = async (node) =>
      Number(/TRYAGAIN:count=(\d+)/.exec(await node.command('info', 'errorstats'))?.[1])
    await until(async () => (await Promise.all(cluster.masters.map(refusals))).some((count) => count > 40))
    await finish()
    expect(await waiting).toEqual([[{ userId: 'ann', position: 1 }], true])
  })

  const connectionOf = (tag) =>
    cluster.proxyOf(cluster.nodeOf(tag)).find(({ sent }) => sent.includes(`{${tag}}`))

  test('a write whose reply is lost fails, and is not made twice', async () => {
    const redis = cluster.client(QUICK)
    await redis.rpush('{lost}', 'a')
    const finish = await beginMigration('lost')
    const lists = withTtl(redis, '1m')
    await lists.rpush('{lost}', 'b')
    connectionOf('lost').loseNextReply()
    // On a slow machine the client may first check on the migration, and then it loses only a refusal.
    expect(await lists.rpush('{lost}', 'c').catch(String)).toSatisfy((reply) =>
      /^3$|may or may not/.test(reply),
    )
    expect(await redis.lrange('{lost}', 0, -1)).toEqual(['a', 'b', 'c'])
    await finish()
  })

  test('a write from just before it is resent, and gives its first reply', async () => {
    const redis = cluster.client(QUICK)
    const lists = withTtl(redis, '1m')
    await lists.rpush('{before}', 'a')
    const connection = connectionOf('before')
    connection.holdReplies()
    const resent = lists.rpush('{before}', 'b')
    await until(() => connection.heldBytes > 0)
    const finish = await beginMigration('before', '{before}')
    connection.cut()
    expect([await resent, await redis.lrange('{before}', 0, -1)]).toEqual([2, ['a', 'b']])
    await finish()
  })
})
