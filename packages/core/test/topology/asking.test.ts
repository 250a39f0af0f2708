import { startCluster, until } from '@hotkeep/testkit'
import * as six from 'ioredis'
import * as five from 'ioredis5'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createHotCache } from '../../src/index.js'
import { update, withTtl } from '../../src/patterns/index.js'

let group
let target
beforeAll(async () => {
  group = await startCluster({ proxied: true, nodeTimeout: 30_000 })
  const [slot, source] = [group.slotOf('tag'), group.nodeOf('tag')]
  target = group.masters.find((node) => node !== source)
  await target.command('cluster', 'setslot', slot, 'importing', await source.command('cluster', 'myid'))
  await source.command('cluster', 'setslot', slot, 'migrating', await target.command('cluster', 'myid'))
})
afterAll(() => group?.stop())

function wrapped(plain) {
  const cache = createHotCache(plain)
  onTestFinished(() => cache.close())
  return cache.client
}

describe.each([
  ['ioredis 6', six],
  ['ioredis 5', five],
])('%s, when the connection closes before ASKING is answered', (_, { Cluster }) => {
  test.each([
    ['the wrapped client', (plain) => wrapped(plain).set('{tag}text', 1)],
    ['a script of a pattern', (plain) => update(plain, '{tag}count', () => 1)],
    ['a write with a TTL', (plain) => withTtl(plain, '1m').lpush('{tag}list', 'a')],
  ])('%s leaves no rejection unhandled', async (_, send) => {
    const rejections = []
    const onRejection = (error) => rejections.push(error)
    process.on('unhandledRejection', onRejection)
    onTestFinished(() => void process.off('unhandledRejection', onRejection))
    const redisOptions = { connectionName: 'app' }
    const plain = new Cluster(group.seeds, { natMap: group.natMap, redisOptions }).on('error', () => {})
    onTestFinished(() => plain.disconnect())
    await until(() => plain.status === 'ready')
    const proxy = group.proxyOf(target)
    const node = plain.nodes().find(({ options }) => options.port === proxy.port)
    const marker = crypto.randomUUID()
    await node.echo(marker)
    const connection = proxy.find(({ sent }) => sent.includes(marker))
    connection.holdRequests()

    const outcome = send(plain).catch(() => {})
    await until(() => node.commandQueue.toArray().some(({ command }) => command.name === 'asking'))
    connection.cut()
    await outcome
    await until(() => node.status === 'end')
    expect(rejections).toEqual([])
  })
})
