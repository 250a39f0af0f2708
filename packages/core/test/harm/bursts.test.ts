import { until } from '@hotkeep/testkit'
import { describe, expect, test } from 'vitest'
import {
  clientsWith,
  expectAsPlain,
  isOwnCommand,
  NO_RULES,
  OTHER_KEYS,
  outcome,
  outcomes,
  startSide,
  VARIANTS,
  withOptions,
} from './fixture.js'

const KEYS = ['a', 'b', 'missing', 'c', '商品']
const VALUES = ['1', '2', null, '3', '茶']
const WITH_WRONG_TYPES = [...KEYS, 'hash', 'a', 'list']

const store = (client) =>
  client.pipeline().mset('a', 1, 'b', 2, 'c', 3, '商品', '茶').hset('hash', 'f', 1).rpush('list', 1).exec()
const getAll = (redis, keys = KEYS) => keys.map((key) => redis.get(key))

describe.each(VARIANTS)('$title', (variant) => {
  describe.each(['redis', 'unwrapped'])('five GETs, and then on the client `%s`', (which) => {
    test.each([
      ['BLPOP', (client) => client.blpop('q', 0), (other) => other.rpush('q', 'job')],
      [
        'XREAD BLOCK',
        (client) => client.xread('BLOCK', 0, 'STREAMS', 'q', 0),
        (other) => other.xadd('q', '1-1', 'f', 'v'),
      ],
    ])('%s: they are answered while it blocks', async (_, block, release) => {
      const [answers] = await expectAsPlain(variant, async (side) => {
        await store(side.other)
        const [reads, blocked] = [getAll(side.redis), block(side[which])]
        const answered = await outcomes(reads)
        await release(side.other)
        return [answered, await blocked]
      })
      expect(answers).toEqual(VALUES)
    })

    test.each([
      ['QUIT', (client) => client.quit()],
      ['SELECT', (client) => client.select(1)],
      ['SUBSCRIBE', (client) => client.subscribe('news')],
      [
        'MULTI, with EXEC once they are answered',
        async (client, reads) => {
          await Promise.allSettled([client.multi({ pipeline: false }), ...reads, client.incr('n')])
          return client.exec()
        },
      ],
    ])('%s: each gets its own answer', async (_, follow) => {
      const answers = await expectAsPlain(variant, async (side) => {
        await store(side.other)
        const reads = getAll(side.redis)
        return outcomes([...reads, follow(side[which], reads)])
      })
      expect(answers.slice(0, -1)).toEqual(VALUES)
    })
  })

  test.each([
    ['a write', (redis) => redis.del('hash', 'a')],
    ['a pipeline', (redis) => redis.pipeline().del('hash').set('missing', 1).exec()],
    ['a flush', (redis) => redis.flushall()],
  ])('each GET keeps its own error, and its place before %s', async (_, follow) => {
    await expectAsPlain(variant, async ({ redis, other }) => {
      await store(other)
      return outcomes([...getAll(redis, WITH_WRONG_TYPES), follow(redis)])
    })
  })

  test.each([
    ['one of the keys', ['resetkeys', '~hk:*', '~a', '~b', '~missing', '~hash', '~list', '~商品']],
    ['MGET and EXISTS', ['-mget', '-exists']],
  ])('an ACL that denies %s changes no answer', async (_, denial) => {
    const args = ['--user', 'shop', 'on', '>secret', '~*', '&*', '+@all', ...denial]
    const login = withOptions(variant, { username: 'shop', password: 'secret' })
    await expectAsPlain({ ...login, serverOptions: { args } }, async ({ redis, other }) => {
      await store(other)
      const rounds = []
      while (rounds.length < 5) rounds.push(await outcomes(getAll(redis, WITH_WRONG_TYPES)))
      return rounds
    })
  })
})

describe.each(clientsWith(NO_RULES, OTHER_KEYS))('$title', (variant) => {
  test('the GETs of one turn reach Redis as they were called, and are answered in that order', async () => {
    await expectAsPlain(withOptions(variant, { keyPrefix: 'p:' }), async ({ redis, tap, connect }) => {
      await store(connect({ keyPrefix: 'p:' }))
      const order = []
      const calls = [...getAll(redis, WITH_WRONG_TYPES), redis.echo('later')]
      await Promise.all(calls.map((call, at) => outcome(call).then(() => order.push(at))))
      return { order, received: tap.received().filter((command) => !isOwnCommand(command)) }
    })
  })

  test.each([
    ['the unwrapped client', ({ unwrapped }) => unwrapped],
    [
      'another cache on it',
      ({ unwrapped, wrap, cache }) => (cache ? wrap(unwrapped, { rules: [] }).client : unwrapped),
    ],
  ])('a write through %s overtakes no GET', async (_, writerOf) => {
    await expectAsPlain(variant, async (side) => {
      const writer = writerOf(side)
      await store(side.other)
      const reads = getAll(side.redis, WITH_WRONG_TYPES)
      return outcomes([...reads, writer.pipeline().del('a', 'hash').set('missing', 'late').exec()])
    })
  })

  test('a command on an idle connection has left when its call returns, and the others by the end of the turn', async () => {
    const { redis, unwrapped } = await startSide(variant, true)
    const first = redis.del('hash')
    expect(unwrapped.stream.writableLength).toBe(0)
    const calls = [first, ...getAll(redis), redis.del('hash')]
    await new Promise(setImmediate)
    expect(unwrapped.stream.writableLength).toBe(0)
    await Promise.all(calls)
  })

  test('GETs are answered though the client disconnects in their turn', async () => {
    await expectAsPlain(variant, async ({ redis, other }) => {
      await store(other)
      const answers = outcomes(getAll(redis))
      redis.disconnect()
      await until(() => redis.status === 'end')
      return answers
    })
  })
})
