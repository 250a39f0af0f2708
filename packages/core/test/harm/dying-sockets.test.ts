import { until } from '@hotkeep/testkit'
import { describe, expect, test } from 'vitest'
import { clientsWith, expectAsPlain, NO_RULES, outcomes, VARIANTS, withOptions } from './fixture.js'

const KEYS = ['a', 'b', 'missing', 'c', 'a']
const VALUES = ['1', '2', null, '3', '1']

const store = (client) => client.mset('a', 1, 'b', 2, 'c', 3)
const getAll = (redis) => KEYS.map((key) => redis.get(key))

/** Nothing that `calls` sends reaches Redis, and the socket dies in the same turn. */
async function dieDuring({ redis, unwrapped, other, tap }, calls) {
  await store(other)
  tap.lose('requests')
  const answers = outcomes(calls(redis))
  unwrapped.stream.destroy()
  return answers
}

describe.each(VARIANTS)('$title', (variant) => {
  describe.each([true, false])('with enableOfflineQueue: %s', (enableOfflineQueue) => {
    const client = withOptions(variant, { enableOfflineQueue })

    test('GETs whose socket dies in their turn are sent again', async () => {
      expect(await expectAsPlain(client, (side) => dieDuring(side, getAll))).toEqual(VALUES)
    })

    test('so are the writes among them, in order', async () => {
      const calls = (redis) => [...getAll(redis), redis.incr('a'), ...getAll(redis), redis.del('b')]
      const answers = await expectAsPlain(client, (side) => dieDuring(side, calls))
      expect(answers).toEqual([...VALUES, 2, '2', '2', null, '3', '2', 1])
    })
  })
})

// A read of a key that a rule matches may be answered on another connection, and so outlive the caller's.
describe.each(clientsWith(NO_RULES))('$title', (variant) => {
  describe.each([
    ['the defaults', {}],
    ['no offline queue', { enableOfflineQueue: false }],
    ['no reconnects', { retryStrategy: () => null }],
    ['no retries', { maxRetriesPerRequest: 0 }],
  ])('with %s', (_, options) => {
    const client = withOptions(variant, options)

    test('GETs that were lost are sent again, or fail, as on a plain client', async () => {
      await expectAsPlain(client, (side) => dieDuring(side, getAll))
    })

    test('so are GETs that are called just after the socket has died', async () => {
      await expectAsPlain(client, async ({ redis, unwrapped, other }) => {
        await store(other)
        unwrapped.stream.destroy()
        return outcomes(getAll(redis))
      })
    })

    test('commands whose replies were lost reach Redis as often as from a plain client', async () => {
      await expectAsPlain(client, async ({ redis, unwrapped, other, tap }) => {
        await store(other)
        tap.lose('replies')
        const answers = outcomes([...getAll(redis), redis.incr('n')])
        await until(() => other.exists('n'))
        unwrapped.stream.destroy()
        return { answers: await answers, received: tap.received().filter(([name]) => name !== 'info') }
      })
    })
  })
})
