import { startCluster, until } from '@hotkeep/testkit'
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from 'vitest'
import { readLocally } from '../fixture.js'
import { join, linkedPorts, PATIENT, receivers, VARIANTS } from './fleet.js'

/** One key for each of the three masters. */
const KEYS = ['b', 'c', 'a']

let group
beforeAll(async () => {
  group = await startCluster({ proxied: true, nodeTimeout: 30_000 })
  expect(new Set(KEYS.map((key) => group.nodeOf(key))).size).toBe(3)
})
// Not afterEach, which runs while the test's instances are still open and registering.
beforeEach(async () => {
  await Promise.all(group.masters.map((master) => master.command('flushall')))
})
afterEach(() => {
  for (const proxy of group.proxies) proxy.heal()
})
afterAll(() => group?.stop())

const outcome = (reply) => reply.catch((error) => error.message)
const holdInvalidations = (key) => {
  for (const receiver of receivers(group.proxyOf(group.nodeOf(key)))) receiver.holdReplies()
}

describe.each(VARIANTS)('$title', (variant) => {
  const instance = (client = {}, cache = PATIENT) => join(group, { ...variant, client, cache })

  test.each(['', 'app:', '{app}:'])(
    'keys on every node are held and invalidated, with keyPrefix "%s"',
    async (keyPrefix) => {
      const [reader, writer] = [await instance({ keyPrefix }), await instance({ keyPrefix })]
      for (const key of KEYS) {
        expect(await reader.local(key)).toBe(null)
        for (const value of ['1', '2']) {
          await writer.redis.set(key, value)
          await reader.untilLocal(key, value)
        }
        expect(await group.nodeOf(keyPrefix + key).command('get', keyPrefix + key)).toBe('2')
      }
      const load = (value) =>
        readLocally(reader.cache, () => reader.cache.getOrLoad('e', () => value, { ttl: '1m' }))
      expect(await load('old')).toBe('old')
      await writer.cache.invalidate('e')
      await until(async () => (await load('new')) === 'new')
      const stored = await Promise.all(group.masters.map((master) => master.command('keys', '*')))
      expect(stored.flat().filter((key) => !key.startsWith(keyPrefix))).toEqual([])
    },
  )

  test('MGET, pipelines and transactions across slots fail as on the plain client', async () => {
    const { cache, redis, plain, local } = await instance()
    for (const key of [...KEYS, '{a}2']) {
      await redis.set(key, key)
      await local(key)
    }
    expect(await readLocally(cache, () => redis.mget('a', '{a}2'))).toEqual(['a', '{a}2'])
    expect(await redis.mget('a', '{a}missing', '{a}2')).toEqual(['a', null, '{a}2'])
    for (const send of [
      (client) => client.mget('a', 'b'),
      (client) => client.pipeline().set('a', 1).set('b', 1).exec(),
      (client) => client.multi().set('a', 1).set('b', 1).exec(),
    ]) {
      const refusal = await outcome(send(plain))
      expect(refusal).toMatch(/slot/i)
      expect(await outcome(send(redis))).toBe(refusal)
    }
    // A refused write must not stay pending.
    expect([await local('a'), await local('b')]).toEqual(['a', 'b'])
  })

  test.each([false, true])(
    'a read sees an unawaited write, with autopipelining %s',
    async (enableAutoPipelining) => {
      const { redis, local } = await instance({ enableAutoPipelining })
      const writes = [
        (key, value) => redis.set(key, value),
        (key, value) => redis.pipeline().set(key, value).exec(),
        (key, value) => redis.multi().set(key, value).exec(),
        (key, value) => redis.eval("redis.call('SET', KEYS[1], ARGV[1])", 1, key, value),
      ]
      for (const key of KEYS) {
        for (const [index, write] of writes.entries()) {
          await local(key + index)
          const written = write(key + index, 'new')
          expect(await redis.get(key + index)).toBe('new')
          await written
        }
      }
    },
  )

  test('a lock on one node guards data on another while invalidations are late', async () => {
    // Not through an instance, whose broadcast could come late and drop the copy.
    await group.nodeOf('a').command('set', 'a', 1)
    const [one, other] = [await instance(), await instance()]
    await one.untilLocal('a', '1')
    holdInvalidations('a')
    await other.redis.set('a', 2)
    expect(await one.redis.get('a')).toBe('1')
    expect(await one.redis.set('b', 'mine', 'NX')).toBe('OK')
    expect(await one.redis.get('a')).toBe('2')
  })

  test('a confirmed invalidation outwaits an instance that cannot hear it', async () => {
    const [reader, writer] = [await instance({}, {}), await instance({}, {})]
    const read = (value) => reader.cache.getOrLoad('price', () => value, { ttl: '1m' })
    expect(await readLocally(reader.cache, () => read('old'))).toBe('old')
    await writer.cache.invalidate('price', { confirm: true })
    expect(await read('new')).toBe('new')

    await readLocally(reader.cache, () => read('new'))
    for (const key of KEYS) holdInvalidations(key)
    await writer.cache.invalidate('price', { confirm: true })
    expect(await read('newer')).toBe('newer')
  })
})

test('one silent node suspends its own copies and no others', async () => {
  const one = await join(group)
  for (const key of KEYS) await one.redis.set(key, 'old')
  for (const key of KEYS) await one.local(key)
  const silent = group.proxyOf(group.nodeOf('a'))
  silent.silence()
  await group.nodeOf('a').command('set', 'a', 'new')
  await until(() => !linkedPorts(one).includes(silent.port))
  const pending = one.redis.get('a')
  expect([await one.local('b'), await one.local('c')]).toEqual(['old', 'old'])
  silent.heal()
  expect(await pending).toBe('new')
})

test("a reader waits for a claim that was made after it had read the tag's version from another node", async () => {
  const cache = { ...PATIENT, redisTimeout: '1m' }
  const options = { ttl: '1m', tags: ['shelf'] }
  const late = await join(group, { cache })
  const tagNode = group.nodeOf('hk:default:~hk:tag:shelf')
  const key = KEYS.find((one) => group.nodeOf(late.cache.entryKey(one)) !== tagNode)
  const name = late.cache.entryKey(key)
  await late.cache.invalidate(key)
  await late.cache.get('connects to every node')
  const slow = group.proxyOf(group.nodeOf(name)).connections
  const first = await join(group, { cache })

  for (const connection of slow) connection.holdRequests()
  const second = vi.fn(() => 'second')
  const waiting = late.cache.getOrLoad(key, second, options)
  await until(() => group.proxyOf(tagNode).find(({ sent }) => sent.includes('tag:shelf')))
  const loadUntilAwaited = async () => {
    for (const connection of slow) connection.release()
    await until(() => slow.some(({ sent }) => sent.includes('tag:shelf')))
    await late.cache.invalidate(`{${name}}:follows the claim`)
    return 'first'
  }

  expect([await first.cache.getOrLoad(key, loadUntilAwaited, options), await waiting]).toEqual([
    'first',
    'first',
  ])
  expect(second).not.toHaveBeenCalled()
})

test('with natMap, the SDK reaches every node through the mapped address only', async () => {
  const one = await join(group, { cache: PATIENT })
  for (const key of KEYS) await one.cache.getOrLoad(key, () => key, { ttl: '1m' })
  expect(linkedPorts(one)).toEqual(group.proxies.map(({ port }) => port).sort())
  for (const master of group.masters) {
    const names = (all) =>
      all
        .filter((name) => name?.startsWith('hotkeep:'))
        .sort()
        .join()
    await until(async () => {
      const atServer = String(await master.command('client', 'list')).match(/(?<= name=)\S+/g)
      return names(atServer) === names(group.proxyOf(master).connections.map(({ name }) => name))
    })
  }
})

describe.each(VARIANTS.filter(({ invalidation }) => invalidation === 'tracking'))('$title', (variant) => {
  test('with natMap, a key is held after a MOVED reply, before the slot map is reloaded', async () => {
    const one = await join(group, { ...variant, client: { maxRedirections: 100 }, cache: PATIENT })
    const [from, to] = [group.nodeOf('a'), group.nodeOf('b')]
    const slot = await from.command('cluster', 'keyslot', 'moved')
    const owner = group.nodeOf('moved')
    // Under load, further MOVED replies undo each reload.
    vi.spyOn(one.plain, 'refreshSlotsCache').mockImplementation(() => {})
    await group.moveSlot(slot, owner === to ? from : to)
    onTestFinished(() => group.moveSlot(slot, owner))
    await one.plain.set('moved', 'here')
    expect(await one.local('moved')).toBe('here')
  })

  test('a read succeeds when a write has timed out and the client has yet to connect again', async () => {
    // ioredis retries a closed connection's commands after this delay, which would open the new connection.
    const client = { retryDelayOnFailover: 60_000, redisOptions: { commandTimeout: 1000 } }
    const one = await join(group, { ...variant, client, cache: PATIENT })
    const rejections = []
    const onRejection = (error) => rejections.push(error)
    process.on('unhandledRejection', onRejection)
    onTestFinished(() => void process.off('unhandledRejection', onRejection))
    const proxy = group.proxyOf(group.nodeOf('a'))
    const connection = () => one.plain.nodes().find(({ options }) => options.port === proxy.port)
    await one.redis.set('a', 'first')
    proxy.find(({ sent }) => sent.includes('first')).holdReplies()
    await expect(one.redis.set('a', 'second')).rejects.toThrow('timed out')
    const old = connection()
    old.stream.destroy()
    await until(() => old.status === 'end')
    await new Promise((resolve) => one.plain.refreshSlotsCache(resolve))
    expect(connection().status).toBe('wait')

    expect(await one.redis.get('a')).toBe('second')
    expect(await one.local('a')).toBe('second')
    expect(rejections).toEqual([])
  })
})
