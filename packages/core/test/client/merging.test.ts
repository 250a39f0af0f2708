import { until } from '@hotkeep/testkit'
import fc from 'fast-check'
import { Command } from 'ioredis'
import { describe, expect, onTestFinished, test } from 'vitest'
import { CLIENTS, readLocally, setUp } from '../fixture.js'

const KEYS = ['text', 'hash', 'missing', 'text', 'list', '商品']
const WRONG = expect.stringMatching(/^WRONGTYPE/)
const VALUES = ['v', WRONG, null, 'v', WRONG, '茶']

const outcome = (reply) => reply.catch(({ message }) => message)
const store = (client) =>
  client.pipeline().flushall().mset('text', 'v', '商品', '茶').hset('hash', 'f', 1).rpush('list', 1).exec()

/** The PING keeps the connection busy, as merging needs. */
const getAll = (client, keys = KEYS) =>
  [client.ping(), ...keys.map((key) => outcome(client.get(key)))].slice(1)

describe.each(CLIENTS)('$title', ({ Client, options }) => {
  async function start(clientOptions = {}) {
    const world = await setUp()
    const cache = world.wrap(world.connect({ ...options, ...clientOptions }, Client), { rules: [] })
    await Promise.all([cache.ready(), store(world.connect({ keyPrefix: clientOptions.keyPrefix }))])
    return { ...world, client: cache.client }
  }

  test('the GETs of one turn reach Redis as one MGET, with an EXISTS once there has been a null', async () => {
    const { server, client } = await start({ keyPrefix: 'p:', commandTimeout: 30_000 })
    const calls = () => Promise.all(['mget', 'exists', 'get'].map((name) => server.calls(name)))
    const read = (key) => Promise.all(getAll(client, ['text', key, '商品', 'text']))
    expect([await read('text'), await calls()]).toEqual([
      ['v', 'v', '茶', 'v'],
      [1, 0, 0],
    ])
    expect([await read('missing'), await calls()]).toEqual([
      ['v', null, '茶', 'v'],
      [2, 0, 1],
    ])
    expect([await read('missing'), await calls()]).toEqual([
      ['v', null, '茶', 'v'],
      [3, 1, 1],
    ])
  })

  test.each([
    ['the plain client', (plain) => plain],
    ['another cache on it', (plain, wrap) => wrap(plain, { rules: [] }).client],
  ])('a write through %s overtakes none of them', async (_, otherOf) => {
    const { connect, wrap } = await setUp()
    const plain = connect(options, Client)
    const [{ client }, other] = [wrap(plain, { rules: [] }), otherOf(plain, wrap)]
    await store(plain)
    const replies = getAll(client, ['text', 'missing', '商品', 'text'])
    await other.pipeline().del('text').set('missing', 'late').exec()
    expect(await Promise.all(replies)).toEqual(['v', null, '茶', 'v'])
  })

  test.each([
    ['nothing', () => {}],
    ['a write', (client) => client.del('hash', 'text')],
    ['a pipeline', (client) => client.pipeline().ping().del('hash').set('missing', 1).exec()],
    ['a flush', (client) => client.flushall()],
    ['SELECT', (client) => client.select(1)],
    ['QUIT', (client) => client.quit()],
  ])('each keeps its own error and its place before %s', async (_, follow) => {
    const { client } = await start()
    const order = []
    const replies = [...getAll(client), client.echo('later')]
    for (const [at, reply] of replies.entries())
      (at < KEYS.length ? reply : outcome(reply)).then(() => order.push(at))
    await new Promise(setImmediate)
    await follow(client)
    expect(await Promise.all(replies)).toEqual([...VALUES, 'later'])
    expect(order).toEqual([...replies.keys()])
  })

  test('bursts of GETs among writes of every type get what a plain client gets', async () => {
    const [{ client }, theirs] = [await start(), await setUp()]
    const key = fc.constantFrom(...KEYS)
    const action = fc.oneof(
      {
        arbitrary: fc
          .array(key, { minLength: 3, maxLength: 40 })
          .map((keys) => keys.map((key) => ['get', key])),
        weight: 3,
      },
      fc.tuple(fc.constantFrom('del', 'incr', 'type'), key).map((command) => [command]),
      fc.tuple(fc.constantFrom('sadd', 'set', 'rename'), key, key).map((command) => [command]),
      fc.constant([['turn']]),
    )
    async function run(redis, commands) {
      await store(redis)
      const replies = []
      for (const [name, ...args] of commands) {
        if (name === 'turn') await new Promise(setImmediate)
        else replies.push(outcome(redis[name](...args)))
      }
      return Promise.all(replies)
    }
    const property = fc.asyncProperty(fc.array(action, { minLength: 4, maxLength: 12 }), async (actions) => {
      expect(await run(client, actions.flat())).toEqual(await run(theirs.plain, actions.flat()))
    })
    await fc.assert(property, { seed: 9, numRuns: 150 })
  })
})

test.each([
  [
    'one of the keys',
    ['resetkeys', '~text', '~missing', '~hash', '~商品'],
    [...VALUES.slice(0, 4), expect.stringMatching(/^NOPERM/), '茶'],
  ],
  ['MGET', ['-mget'], VALUES],
  ['EXISTS', ['-exists'], VALUES],
])('an ACL that denies %s changes no answer', async (_, rules, expected) => {
  const { plain, instance } = await setUp()
  await Promise.all([
    store(plain),
    plain.acl('SETUSER', 'shop', 'on', '>secret', '~*', '&*', '+@all', ...rules),
  ])
  const { client } = await instance({ rules: [] }, { username: 'shop', password: 'secret' })
  for (let round = 0; round < 2; round++) expect(await Promise.all(getAll(client))).toEqual(expected)
})

test('merged GETs are sent again after a reconnect, or fail, as the client’s options say', async () => {
  const { plain, proxied } = await setUp()
  await store(plain)
  for (const [options, expected] of [
    [{}, VALUES],
    [{ retryStrategy: () => null }, KEYS.map(() => 'Connection is closed.')],
  ]) {
    const { redis, link } = await proxied({ rules: [] }, options)
    link('caller').holdReplies()
    redis.ping().catch(() => {})
    const replies = KEYS.map((key) => outcome(redis.get(key)))
    await until(() => link('caller').sent.includes('mget'))
    link('caller').cut()
    expect(await Promise.all(replies)).toEqual(expected)
  }
})

test('other reads of one turn leave together, and hold no write back', async () => {
  const { instance } = await setUp()
  const { client } = await instance({ rules: [] })
  const reads = KEYS.map((key) => client.hget(key, 'f'))
  expect(client.stream.writableLength).toBeGreaterThan(0)
  const deleted = client.del('hash')
  expect(client.stream.writableLength).toBe(0)
  expect(await Promise.all([...reads, deleted])).toEqual([...KEYS.map(() => null), 0])
})

test('an app’s transformer for GET applies to every GET, and to no MGET', async () => {
  const { plain, instance } = await setUp()
  const cache = await instance({ rules: [{ match: 'hot', threshold: 1 }] })
  await plain.mset('hot', '[1]', 'cold', '[2]')
  Command.setReplyTransformer('get', (reply) => (reply?.startsWith('[') ? JSON.parse(reply) : reply))
  onTestFinished(() => Command.setReplyTransformer('get', undefined))
  expect(await readLocally(cache, () => cache.client.get('hot'))).toEqual([1])
  expect(await cache.client.mget('hot', 'cold')).toEqual(['[1]', '[2]'])
  expect(await Promise.all(getAll(cache.client, Array(5).fill('cold')))).toEqual(Array(5).fill([2]))
})
