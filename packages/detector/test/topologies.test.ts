import { startCluster, startProxy, startSentinel, until } from '@hotkeep/testkit'
import { detectorChannel } from 'hotkeep/protocol'
import { Cluster as Cluster5 } from 'ioredis5'
import { expect, onTestFinished, test } from 'vitest'
import { cacheOn, detectorOn, eventually, every, fleetOf, record, redisServer } from './harness.js'

const rules = [{ match: '*', threshold: 1_000_000, window: '1h' }]

const INSTANCE_RIGHTS = 'on >secret resetchannels &hk:fleet:* +subscribe +publish +ping'.split(' ')
const DETECTOR_RIGHTS = [
  ...INSTANCE_RIGHTS,
  ...'~hk::control +info +eval +hkeys +hget +hset +hdel'.split(' '),
]

/** Reads a new key until it is hot on the last instance, which never reads it. */
async function detect(caches, detector, key) {
  await until(
    () => detector.change('shop', { type: 'add-rule', rule: { match: key, window: '1m' } }, { by: 'test' }),
    { timeout: 30_000 },
  )
  const stop = every(20, () => {
    for (const cache of caches.slice(0, -1)) record(cache, key, 2)
  })
  await until(() => caches.at(-1).isHot(key), { timeout: 30_000 })
  stop()
  return detector.hotKey('shop', key)[0]
}

const total = async (nodes, command) =>
  (await Promise.all(nodes.map((node) => node.calls(command)))).reduce((a, b) => a + b)
const hasShardedPubSub = async (node) => (await node.command('command', 'info', 'spublish'))[0] !== null

test('the documented ACL rights are enough', async () => {
  const server = await redisServer()
  await server.command('acl', 'setuser', 'detector', ...DETECTOR_RIGHTS)
  await server.command('acl', 'setuser', 'instance', ...INSTANCE_RIGHTS)
  const detector = await detectorOn(`redis://detector:secret@127.0.0.1:${server.port}`)
  const login = { username: 'instance', password: 'secret', enableReadyCheck: false }
  const caches = [1, 2].map(() => cacheOn(server.client(), { rules, fleet: server.client(login) }))

  expect(await detect(caches, detector, 'key')).toMatchObject({ key: 'key' })
  await eventually(() => detector.health()).toEqual({ ready: true, problems: [] })
})

test('on a Cluster, reports go to one node, and follow its slot when that moves', async () => {
  const cluster = await startCluster()
  onTestFinished(() => cluster.stop())
  // Redis 6.2 has no sharded pub/sub to allow.
  const sharded = (await hasShardedPubSub(cluster.nodes[0])) ? ['+spublish', '+ssubscribe'] : []
  const rights = [...DETECTOR_RIGHTS, ...sharded, '+cluster|slots', '+cluster|info']
  for (const node of cluster.nodes) await node.command('acl', 'setuser', 'detector', ...rights)
  const detector = await detectorOn(`redis://detector:secret@127.0.0.1:${cluster.nodes[0].port}`)
  const old = new Cluster5(cluster.seeds, { keyPrefix: '{eu}:' }).on('error', () => {})
  onTestFinished(() => old.disconnect())
  const caches = [old, cluster.client({ keyPrefix: '{eu}:' })].map((client) => cacheOn(client, { rules }))

  const view = await detect(caches, detector, 'first')
  expect(view.cluster).toEqual({ slot: cluster.slotOf('eu'), node: `127.0.0.1:${cluster.nodeOf('eu').port}` })

  const channel = detectorChannel(detector.id)
  const target = cluster.masters.find((node) => node !== cluster.nodeOf(channel))
  await cluster.moveSlot(cluster.slotOf(channel), target)
  expect(await detect(caches, detector, 'second')).toMatchObject({ key: 'second' })
  every(20, () => caches[0].record('more'))
  await until(async () => (await target.calls('spublish')) > 0 === (await hasShardedPubSub(target)))
})

test('on a Cluster with no sharded pub/sub, as in Redis 6.2, reports go by plain PUBLISH', async () => {
  const renames = ['ssubscribe', 'spublish'].flatMap((command) => ['--rename-command', command, ''])
  const cluster = await startCluster({ args: (await hasShardedPubSub(await redisServer())) ? renames : [] })
  onTestFinished(() => cluster.stop())
  const detector = await detectorOn(cluster.client())
  const caches = [cacheOn(cluster.client(), { rules }), cacheOn(cluster.client(), { rules })]

  expect(await detect(caches, detector, 'key')).toMatchObject({ key: 'key' })
  expect(await total(cluster.nodes, 'spublish')).toBe(0)
  await eventually(() => detector.health()).toEqual({ ready: true, problems: [] })
})

test('with Sentinel, detection follows a failover', async () => {
  const group = await startSentinel()
  onTestFinished(() => group.stop())
  const detector = await detectorOn(group.sentinels[0].url, { sentinel: group.name })
  const caches = [1, 2].map(() => cacheOn(group.client({ failoverDetector: true }), { rules }))
  await detect(caches, detector, 'before')

  await group.failover()
  await group.master.kill()

  expect(await detect(caches, detector, 'after')).toMatchObject({ key: 'after' })
  expect(detector.control('shop').rules.map(({ match }) => match)).toEqual(['after', 'before'])
})

test('a fleet connection that is cut is replaced, and what was missed is sent again', async () => {
  const server = await redisServer()
  const proxy = await startProxy(server.port)
  onTestFinished(() => proxy.stop())
  const detector = await detectorOn(server.url)
  const [reader] = await fleetOf(server, 1, { rules })
  const cutOff = cacheOn(server.client(), { rules, fleet: server.client({ port: proxy.port }) })
  await until(() => cutOff.stats().detectors === 1)

  proxy.silence()
  await detector.change('shop', { type: 'add-rule', rule: { match: 'key', window: '1m' } }, { by: 'test' })
  await until(() => reader.explain('key').rule === 'key')
  record(reader, 'key', 20)
  await until(() => reader.explain('key').fleetRate)
  proxy.cut()
  proxy.heal()

  await until(() => cutOff.isHot('key') && cutOff.explain('key').rule === 'key')
  expect(cutOff.stats().errors).toBe(0)
})
