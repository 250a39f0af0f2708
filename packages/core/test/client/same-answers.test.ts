import fc from 'fast-check'
import { Redis } from 'ioredis'
import { expect, test } from 'vitest'
import { CLIENTS, setUp } from '../fixture.js'

const BINARY = Buffer.from([0xff, 0xfe])
const key = fc.constantFrom('a', 'b', '商,品', BINARY, 7)
const word = fc.constantFrom('x', 'y', '__proto__', '1', 1, '', BINARY)
const index = fc.constantFrom(0, 1, -1, '0', 'nan')
const command = (name, ...args) => fc.tuple(...args).map((values) => ({ name, args: values }))
const fixed = fc.constant

const read = fc.oneof(
  ...['get', 'hgetall', 'hkeys', 'smembers', 'scard', 'llen', 'zcard', 'exists', 'type', 'strlen'].map(
    (name) => command(name, key),
  ),
  ...['hget', 'sismember', 'zscore', 'zrank', 'hexists', 'get'].map((name) => command(name, key, word)),
  command('hmget', key, fc.array(word, { maxLength: 2 })),
  command('mget', fc.array(key, { maxLength: 3 })),
  command('mget', key, key),
  command('exists', key, key),
  command('lrange', key, index, index),
  command('zrange', key, fixed(0), fixed(-1), fixed('WITHSCORES')),
)
const write = fc.oneof(
  ...['set', 'append', 'sadd', 'srem', 'rpush', 'hdel', 'setnx', 'getset'].map((name) =>
    command(name, key, word),
  ),
  ...['del', 'incr', 'lpop', 'getdel', 'watch'].map((name) => command(name, key)),
  command('hset', key, word, word),
  command('zadd', key, fc.constantFrom(1, 2.5, 'inf'), word),
  command('rename', key, key),
  command('mset', fixed({ a: 1, b: 2 })),
  command('sunionstore', key, key, key),
  command('pexpireat', key, fixed(1)),
  command('eval', fixed("return redis.call('set', KEYS[1], ARGV[1])"), fixed(1), key, word),
  command('appendTwice', key, word),
  command('unwatch'),
)
const any = fc.oneof({ arbitrary: read, weight: 2 }, write)
const style = fc.constantFrom('method', 'method', 'buffer', 'call', 'CALL', 'callback')
const single = (commands) => fc.record({ command: commands, style })
const step = fc.oneof(
  // A read is made often enough to be held, and then again after whatever follows.
  { arbitrary: single(read).map((action) => [{ heat: action }]), weight: 3 },
  { arbitrary: fc.array(single(any), { minLength: 1, maxLength: 4 }), weight: 4 },
  fc
    .tuple(fc.constantFrom('pipeline', 'multi'), fc.array(any, { maxLength: 3 }))
    .map(([batch, commands]) => [{ batch, commands }]),
  single(any).map((action) => [{ raw: 'multi' }, action, { raw: 'exec' }]),
  single(any).map((action) => [{ raw: 'multi' }, action, { raw: 'discard' }]),
  single(any).map((action) => [{ select: 1 }, action, { select: 0 }]),
  fixed([{ command: { name: 'flushdb', args: [] }, style: 'method' }]),
)

function issue(client, action) {
  if (action.raw) return action.raw === 'multi' ? client.multi({ pipeline: false }) : client[action.raw]()
  if (action.select !== undefined) return client.select(client.options.db + action.select)
  if (action.batch)
    return client[action.batch](action.commands.map(({ name, args }) => [name, ...args])).exec()
  const { name, args } = action.command
  if (action.style === 'buffer') return client[`${name}Buffer`](...args)
  if (action.style === 'callback') {
    return new Promise((resolve, reject) => {
      client[name](...args, (error, value) => (error ? reject(error) : resolve(value))).catch(() => {})
    })
  }
  if (action.style === 'method' || name === 'appendTwice') return client[name](...args)
  return client.call(action.style === 'CALL' ? name.toUpperCase() : name, ...args)
}

/** Sets come in an order that differs from server to server. */
function comparable(value, unordered) {
  if (value instanceof Error) return `${value.name}: ${value.message}`
  if (Buffer.isBuffer(value)) return { bytes: value.toString('hex') }
  if (!Array.isArray(value)) return value
  const items = value.map((item) => comparable(item, unordered))
  return unordered ? items.map((item) => JSON.stringify(item)).sort() : items
}

async function run(client, steps) {
  const outcomes = []
  const heated = []
  const start = (action) =>
    issue(client, action)
      .catch((error) => error)
      .then((value) => comparable(value, JSON.stringify(action).includes('smembers')))
  await Promise.all([client.unwatch(), client.flushall()])
  for (const actions of steps) {
    const { heat } = actions[0]
    if (heat) {
      heated.push(heat)
      for (let round = 0; round < 4; round++) outcomes.push(await start(heat))
    } else {
      // Nothing is awaited in between, so the reads race the writes before them.
      outcomes.push(await Promise.all([...actions, ...heated].map(start)))
      for (const action of heated) outcomes.push(await start(action))
    }
  }
  return outcomes
}

test.each([
  ...CLIENTS,
  {
    title: 'RESP3 shapes and string numbers',
    Client: Redis,
    options: { replyMapping: 'resp3', stringNumbers: true },
  },
  { title: 'keyPrefix and db', Client: Redis, options: { keyPrefix: 'shop:', db: 2 } },
  { ...CLIENTS[2], title: 'ioredis 5, keyPrefix', options: { keyPrefix: 'shop:' } },
  {
    ...CLIENTS[0],
    title: 'ioredis 6, autopipelining',
    options: { enableAutoPipelining: true },
    queues: true,
  },
  {
    ...CLIENTS[2],
    title: 'ioredis 5, autopipelining',
    options: { enableAutoPipelining: true },
    queues: true,
  },
  { ...CLIENTS[0], title: 'broadcast mode', invalidation: 'broadcast' },
])('random commands get the same replies and errors as on a plain client: $title', async (variant) => {
  const { Client, options, invalidation, queues } = variant
  const [ours, theirs] = [await setUp(), await setUp()]
  // The window is short so that a key which the writes make write-hot is soon held again.
  const rules = [{ match: '*', threshold: 1, window: '100ms' }]
  const cache = ours.wrap(ours.connect(options, Client), { invalidation, rules })
  const clients = [cache.client, theirs.connect(options, Client)]
  const lua = "redis.call('append', KEYS[1], ARGV[1]) return redis.call('append', KEYS[1], ARGV[1])"
  for (const client of clients) client.defineCommand('appendTwice', { numberOfKeys: 1, lua })
  await cache.ready()

  // Autopipelining lets MULTI, SELECT and the caller's own pipelines overtake what it has queued.
  const isOrderly = (actions) => !queues || actions.every(({ raw, select }) => !raw && !select)
  const property = fc.asyncProperty(
    fc.array(step.filter(isOrderly), { minLength: 8, maxLength: 25 }),
    async (steps) => {
      const [actual, expected] = await Promise.all(clients.map((client) => run(client, steps)))
      expect(actual).toEqual(expected)
    },
  )
  await fc.assert(property, { seed: 2027, numRuns: 80 })
  expect(cache.stats().localHits).toBeGreaterThan(100)
})
