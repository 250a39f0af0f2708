import { startRedis, until } from '@hotkeep/testkit'
import { Redis as Redis5 } from 'ioredis5'
import { expect, onTestFinished, test } from 'vitest'
import { Topology } from '../../src/driver/topology.js'
import { Bus } from '../../src/fleet/bus.js'
import { createHotCache } from '../../src/index.js'
import { ROSTER_CHANNEL } from '../../src/protocol/channels.js'
import { toInstance } from '../../src/protocol/messages.js'

const detectors = [{ id: '0123456789abcdef', sharded: false }]
const ROSTER = toInstance.encode({ type: 'roster', detectors, reportMs: 10, statusMs: 1000, step: 1 })

async function setUp(args = []) {
  const server = await startRedis({ args })
  onTestFinished(() => server.stop())
  return {
    server,
    wrap(client, options) {
      const cache = createHotCache(client, options)
      onTestFinished(() => cache.close())
      return cache
    },
    connections: async () =>
      [...(await server.command('client', 'list')).matchAll(/name=hotkeep:(fleet\S*)/g)]
        .map(([, name]) => name)
        .sort(),
    announce: () => server.command('publish', ROSTER_CHANNEL, ROSTER),
  }
}

test('with no detector, an instance keeps one connection and publishes nothing', async () => {
  const { server, wrap, connections } = await setUp()
  const cache = wrap(server.client())
  await until(async () => (await server.command('pubsub', 'numsub', ROSTER_CHANNEL))[1] === 1)
  for (let read = 0; read < 200; read++) await cache.client.get(`key:${read % 4}`)

  expect(await connections()).toEqual(['fleet:listen'])
  // The link tries once whether it may send markers.
  expect(await server.calls('publish')).toBeLessThanOrEqual(1)
  expect(cache.stats()).toMatchObject({ detectors: 0, reports: 0, fleetProblem: undefined })
})

test('it connects neither before a lazyConnect client does, nor with fleet: false', async () => {
  const { server, wrap, connections } = await setUp()
  const second = server.client({ lazyConnect: true })
  const lazy = wrap(server.client({ lazyConnect: true }), { fleet: second })
  await wrap(server.client(), { fleet: false }).ready()
  expect([await connections(), second.status]).toEqual([[], 'wait'])

  await lazy.client.ping()
  await until(async () => (await connections()).length === 1)
  expect(() => createHotCache(second, { fleet: server.url })).toThrow('fleet must be true, false, or a Redis')
})

test.each([
  ['close()', (cache) => cache.close()],
  ['quit()', (cache) => cache.client.quit()],
  ['disconnect()', (cache) => cache.client.disconnect()],
])('after %s no connection of the fleet is left', async (_name, end) => {
  const { server, wrap, connections, announce } = await setUp()
  const old = new Redis5(server.url)
  onTestFinished(() => old.disconnect())
  const caches = [wrap(server.client()), wrap(old)]
  await until(async () => (await announce()) && (await connections()).length === 4)

  await Promise.all(caches.map(end))

  await until(async () => (await connections()).length === 0)
  expect(caches.map((cache) => cache.stats().detectors)).toEqual([0, 0])
})

test.each([
  ['every channel', ['resetchannels', '+@all']],
  ['publishing', ['allchannels', '+@all', '-publish', '-pubsub']],
])('an ACL that denies %s leaves the app working, quietly', async (_name, rights) => {
  const { server, wrap, connections, announce } = await setUp()
  await server.command('acl', 'setuser', 'app', 'on', '>secret', '~*', ...rights)
  const cache = wrap(server.client({ username: 'app', password: 'secret' }))
  const errors = []
  cache.on('error', ({ message }) => errors.push(message))

  await until(async () => (await announce()) >= 0 && /NOPERM/.test(cache.stats().fleetProblem))
  await announce()
  await cache.client.set('key', 'value')

  expect(await cache.client.get('key')).toBe('value')
  expect(cache.stats()).toMatchObject({ detectors: 0, reports: 0 })
  expect(errors.filter((message) => /fleet|detector/.test(message))).toEqual([])
  await until(async () => !(await connections()).includes('fleet:send'))
})

test('the messages that are lost behind a refused one do not hide the refusal', async () => {
  const { server } = await setUp()
  await server.command('acl', 'setuser', 'app', 'on', '>secret', '~*', 'resetchannels', '&open', '+@all')
  const topology = new Topology(server.client({ username: 'app', password: 'secret' }))
  await until(() => topology.nodes().length > 0)
  const failures = []
  const onFailure = ({ message }) => failures.push(message) && bus.closeSenders()
  const bus = new Bus(topology, {
    name: 'fleet',
    channels: ['open'],
    onListening() {},
    onMessage() {},
    onFailure,
  })
  onTestFinished(() => bus.follow(false))
  bus.follow(true)
  await server.command('client', 'pause', 60_000, 'write')

  await Promise.all(['closed', 'open'].map((channel) => bus.send(channel, Buffer.from('message'))))
  await server.command('client', 'unpause')

  expect([bus.unsent, failures]).toEqual([2, [expect.stringMatching(/^NOPERM/)]])
})
