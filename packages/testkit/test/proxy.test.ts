import { once } from 'node:events'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { startProxy, startRedis, until } from '../src/index.js'

let server
let direct
let proxy
let client
let connection

const connect = (options = {}) => server.client({ port: proxy.port, retryStrategy: null, ...options })

beforeAll(async () => {
  server = await startRedis()
  direct = server.client()
})
afterAll(() => server.stop())

beforeEach(async () => {
  await direct.flushall()
  proxy = await startProxy(server.port)
  client = connect({ connectionName: 'app' })
  await client.ping()
  connection = proxy.find(({ name }) => name === 'app')
  return () => proxy.stop()
})

test.each([2, 3])('a connection is known by its name, in RESP%i', async (protocol) => {
  await connect({ protocol, connectionName: 'hotkeep:filler' }).ping()
  expect(proxy.connections.map(({ name }) => name)).toEqual(['app', 'hotkeep:filler'])
})

test('held requests do not run until they are released', async () => {
  connection.holdRequests()
  const reply = client.set('held', 'v')
  await until(() => connection.sent.includes('held'))
  expect(await direct.get('held')).toBeNull()
  connection.release()
  expect(await reply).toBe('OK')
})

test('a held reply arrives after a later write', async () => {
  await direct.set('k', 'old')
  connection.holdReplies()
  const reply = client.get('k')
  await until(() => connection.heldBytes === '$3\r\nold\r\n'.length)
  await direct.set('k', 'new')
  connection.release()
  expect([await reply, connection.heldBytes]).toEqual(['old', 0])
})

test('a lost reply belongs to a command that ran', async () => {
  connection.loseNextReply()
  await expect(client.incr('n')).rejects.toThrow('Connection is closed')
  expect(await direct.get('n')).toBe('1')
})

test('a delay keeps the order, even when it is shortened', async () => {
  connection.delay(60_000)
  const first = client.incr('n')
  await until(() => connection.heldBytes)
  const start = performance.now()
  connection.delay(25)
  expect(await Promise.all([first, client.incr('n')])).toEqual([1, 2])
  expect(performance.now() - start).toBeGreaterThanOrEqual(50)
})

test('silence hides a close and covers new connections, until healed', async () => {
  const id = await client.client('ID')
  proxy.silence()
  await direct.client('KILL', 'ID', id)
  const late = connect()
  await until(() => proxy.connections[1]?.heldBytes)
  expect([client.status, late.status]).toEqual(['ready', 'connect'])
  proxy.heal()
  await once(client, 'end')
  expect(await late.ping()).toBe('PONG')
})

test('refuse spares open connections, cut does not, and both last until healed', async () => {
  proxy.refuse()
  await expect(connect().ping()).rejects.toThrow()
  expect(await client.ping()).toBe('PONG')
  proxy.heal()
  proxy.cut()
  expect(proxy.connections).toEqual([])
  await expect(client.ping()).rejects.toThrow()
  await expect(connect().ping()).rejects.toThrow()
  proxy.heal()
  expect(await connect().ping()).toBe('PONG')
})

test('retarget moves new connections only', async ({ onTestFinished }) => {
  const other = await startRedis()
  onTestFinished(() => other.stop())
  await direct.set('k', 'first')
  proxy.retarget(other.port)
  expect([await client.get('k'), await connect().get('k')]).toEqual(['first', null])
})

test('what a client sent is kept as a bounded tail', async () => {
  await client.set('k', `${'x'.repeat(1 << 20)}end`)
  expect(connection.sent).toHaveLength(65_536)
  expect(connection.sent.endsWith('xend\r\n')).toBe(true)
})
