import fc from 'fast-check'

const BINARY = Buffer.from([0xff, 0xfe])
const MATCHED = ['a', 'b', '商,品', Buffer.concat([Buffer.from('a'), BINARY]), 7]

/** They match the keys above and no others. The window is short so that a write-hot key is soon held again. */
export const RULES = ['a*', 'b', '商*', '7'].map((match) => ({ match, threshold: 1, window: '100ms' }))

/** The keys that a rule matches, and one that no rule does but that shares MGETs with them. */
export const HOLDABLE_KEYS = [...MATCHED, 'neighbour']

const holdableKey = fc.constantFrom(...HOLDABLE_KEYS)
const freeKey = fc.constantFrom('free:1', 'free:2', 'free:商')
const anyKey = fc.oneof({ arbitrary: holdableKey, weight: 2 }, freeKey)
const word = fc.constantFrom('x', 'y', '__proto__', '1', 1, '', BINARY)
const index = fc.constantFrom(0, 1, -1, '0', 'nan')
const command = (name, ...args) => fc.tuple(...args).map((values) => ({ name, args: values }))
const fixed = fc.constant

const OF_A_KEY = ['get', 'hgetall', 'hkeys', 'smembers', 'scard', 'llen', 'zcard', 'exists', 'type', 'strlen']
const OF_A_MEMBER = ['hget', 'sismember', 'zscore', 'zrank', 'hexists', 'get']
export const READS = new Set([...OF_A_KEY, ...OF_A_MEMBER, 'hmget', 'mget', 'lrange', 'zrange'])

const readOf = (key) =>
  fc.oneof(
    ...OF_A_KEY.map((name) => command(name, key)),
    ...OF_A_MEMBER.map((name) => command(name, key, word)),
    command('hmget', key, fc.array(word, { maxLength: 2 })),
    command('mget', fc.array(key, { maxLength: 3 })),
    command('mget', key, key),
    command('exists', key, key),
    command('lrange', key, index, index),
    command('zrange', key, fixed(0), fixed(-1), fixed('WITHSCORES')),
  )
const writeOf = (key) =>
  fc.oneof(
    ...['set', 'append', 'sadd', 'srem', 'rpush', 'hdel', 'setnx', 'getset'].map((name) =>
      command(name, key, word),
    ),
    ...['del', 'incr', 'lpop', 'getdel'].map((name) => command(name, key)),
    command('hset', key, word, word),
    command('zadd', key, fc.constantFrom(1, 2.5, 'inf'), word),
    command('rename', key, key),
    command('sunionstore', key, key, key),
    command('pexpireat', key, fixed(1)),
    command('eval', fixed("return redis.call('set', KEYS[1], ARGV[1])"), fixed(1), key, word),
    command('appendTwice', key, word),
    command('blpop', key, fixed(0.002)),
  )

const read = fc.oneof({ arbitrary: readOf(holdableKey), weight: 3 }, readOf(freeKey))
const any = fc.oneof(
  { arbitrary: read, weight: 12 },
  { arbitrary: writeOf(anyKey), weight: 6 },
  fc.oneof(command('mset', fixed({ a: 1, b: 2 })), command('watch', anyKey), command('unwatch')),
)
const style = fc.constantFrom('method', 'method', 'buffer', 'call', 'CALL', 'callback')
const single = (commands) => fc.record({ command: commands, style })
const batch = (commands) =>
  fc.record({ batch: fc.constantFrom('pipeline', 'multi'), commands: fc.array(commands, { maxLength: 3 }) })
const transaction = (commands) =>
  fc.tuple(fixed({ raw: 'multi' }), single(commands), fc.record({ raw: fc.constantFrom('exec', 'discard') }))
const gets = fc.array(fc.record({ command: command('get', anyKey), style: fixed('method') }), {
  minLength: 5,
  maxLength: 8,
})
const several = fc.array(single(any), { minLength: 1, maxLength: 4 })
const burst = fc.oneof(
  { arbitrary: several, weight: 3 },
  fc.tuple(gets, several).map((parts) => parts.flat()),
)

/** A write there is another client's, so only one to a key that is never held can race the wrapped reads. */
const racing = fc.oneof(read, writeOf(freeKey))
const onUnwrapped = (actions) => actions.map((action) => ({ ...action, isUnwrapped: true }))
const unwrapped = fc.oneof(
  fc.tuple(single(racing)).map(onUnwrapped),
  // Its EXEC would end a WATCH of the wrapped client, and no transaction may be spread over the two.
  fc
    .oneof(fc.tuple(batch(racing)), transaction(racing))
    .map((actions) => [{ command: { name: 'unwatch', args: [] }, style: 'method' }, ...onUnwrapped(actions)]),
)

const turn = (actions) => fc.record({ turn: actions })

/**
 * | step      | what is done                                                               |
 * | --------- | -------------------------------------------------------------------------- |
 * | `heat`    | a read, often enough to be held, and then again after each later step      |
 * | `turn`    | actions with nothing awaited in between, so that reads race the writes     |
 * | `foreign` | a write on the unwrapped client, and `sync()`                              |
 * | `blocked` | a turn that ends in a BLPOP, which goes on until the rest has its replies  |
 * | `lost`    | a turn whose commands are lost, and in which the socket dies               |
 */
const orderly = [
  { arbitrary: fc.record({ heat: single(read) }), weight: 9 },
  { arbitrary: turn(burst), weight: 12 },
  { arbitrary: turn(fc.tuple(batch(any))), weight: 3 },
  { arbitrary: turn(fixed([{ command: { name: 'flushdb', args: [] }, style: 'method' }])), weight: 2 },
  { arbitrary: fc.record({ foreign: single(writeOf(anyKey)) }), weight: 1 },
]

export const step = fc.oneof(
  ...orderly,
  { arbitrary: turn(transaction(any)), weight: 4 },
  { arbitrary: turn(single(any).map((action) => [{ select: 1 }, action, { select: 0 }])), weight: 2 },
  { arbitrary: turn(fc.tuple(burst, unwrapped, several).map((parts) => parts.flat())), weight: 4 },
  { arbitrary: fc.record({ blocked: burst }), weight: 2 },
  { arbitrary: fc.record({ lost: burst }), weight: 1 },
)

/** Autopipelining lets MULTI and SELECT overtake what it has queued, and answers a turn's commands together. */
export const autopipelinedStep = fc.oneof(...orderly, {
  arbitrary: turn(
    fc.tuple(burst, fc.tuple(single(racing)).map(onUnwrapped), several).map((parts) => parts.flat()),
  ),
  weight: 4,
})
