import { describe, expect, onTestFinished, test } from 'vitest'
import { readLocally } from '../fixture.js'
import { expectAsPlain, outcome, outcomes, repeat, VARIANTS, withOptions } from './fixture.js'

function parseReplies({ Client: { Command } }, name) {
  Command.setReplyTransformer(name, (reply) => (Array.isArray(reply) ? reply.map(parse) : parse(reply)))
  onTestFinished(() => Command.setReplyTransformer(name, undefined))
}

function parse(reply) {
  if (String(reply) === 'bad') throw new Error('not JSON')
  return String(reply).startsWith('[') ? JSON.parse(reply) : reply
}

const REJECTED = { rejected: 'not JSON' }
const store = (client) => client.pipeline().mset('good', '[1]', 'bad', 'bad').rpush('list', 'bad').exec()

describe.each(VARIANTS)('$title', (variant) => {
  describe.each([false, true])('with autopipelining %s', (enableAutoPipelining) => {
    const client = withOptions(variant, { enableAutoPipelining })

    test.each([
      ['get', ['bad']],
      ['mget', ['good', 'bad']],
      ['lpop', ['list']],
    ])('a reply transformer that throws makes %s reject, and later calls work', async (name, args) => {
      parseReplies(variant, name)
      const { answers, later } = await expectAsPlain(client, async (side) => {
        await store(side.other)
        const answers = await repeat(side, () => side.redis[name](...args))
        return { answers, later: await outcome(side.redis.echo('later')) }
      })
      expect([answers[0], later]).toEqual([REJECTED, 'later'])
    })

    test('it fails only its own command, in a turn, in a pipeline and with a callback', async () => {
      parseReplies(variant, 'get')
      await expectAsPlain(client, async ({ redis, other }) => {
        await store(other)
        return outcomes([
          ...['good', 'good', 'bad', 'good', 'good'].map((key) => redis.get(key)),
          redis.pipeline().get('good').get('bad').exec(),
          new Promise((resolve) => redis.get('bad', (error) => resolve(error?.message))),
        ])
      })
    })
  })

  test('a transformer for GET applies to every GET, held or not, and to no MGET', async () => {
    parseReplies(variant, 'get')
    const answers = await expectAsPlain(variant, async ({ redis, other, cache }) => {
      await store(other)
      if (cache && variant.rules.length > 0) await readLocally(cache, () => redis.get('good'))
      return Promise.all([redis.mget('good'), ...Array.from({ length: 5 }, () => redis.get('good'))])
    })
    expect(answers).toEqual([['[1]'], ...Array(5).fill([1])])
  })
})
