import { once } from 'node:events'
import { describe, expect, test } from 'vitest'
import { expectAsPlain, outcome, repeat, VARIANTS, withOptions } from './fixture.js'
import { failWith } from './tap.js'

/** HIMPORT needs Redis 8.10, so an older server stands in. A fieldset belongs to the connection that prepared it. */
function rewrite([name, action, ...args], connection) {
  if (!/^(himport|reset)$/i.test(name)) return undefined
  if (!connection.fieldsets || /^reset$/i.test(name)) connection.fieldsets = new Map()
  if (/^prepare$/i.test(action)) connection.fieldsets.set(args[0], args.slice(1))
  if (!/^set$/i.test(action)) return ['eval', "return {ok = 'OK'}", '0']
  const [key, fieldset, ...values] = args
  const fields = connection.fieldsets.get(fieldset)
  if (!fields) return failWith('ERR no such fieldset')
  return ['hmset', key, ...fields.flatMap((field, at) => [field, values[at]])]
}

const himportFieldsets = [{ name: 'user', fields: ['name', 'age'] }]
const ARGS = ['SET', 'user:1', 'user', 'Ada', '36']

const WAYS = [
  ['alone', (redis) => redis.himport(...ARGS)],
  [
    'in a pipeline',
    (redis) =>
      redis
        .pipeline()
        .himport(...ARGS)
        .exec(),
  ],
  [
    'in a transaction',
    (redis) =>
      redis
        .multi()
        .himport(...ARGS)
        .exec(),
  ],
  ['in an autopipeline', (redis) => redis.himport(...ARGS), { enableAutoPipelining: true }],
]

describe.each(VARIANTS.filter(({ title }) => title.startsWith('ioredis 6')))('$title', (variant) => {
  describe.each(WAYS)('HIMPORT SET of a managed fieldset, %s', (_, write, options = {}) => {
    async function expectImport(lazyConnect, before) {
      const client = { ...withOptions(variant, { ...options, himportFieldsets, lazyConnect }), rewrite }
      const { stored } = await expectAsPlain(client, async (side) => {
        await before(side)
        const reply = await outcome(write(side.redis))
        const sent = side.tap.received().filter(([name]) => name === 'himport')
        return { reply, sent, stored: await side.redis.hgetall('user:1') }
      })
      expect(stored).toEqual({ name: 'Ada', age: '36' })
    }

    test('as the client’s first command', () => expectImport(true, () => {}))

    test('to a key that has been read', () =>
      expectImport(false, (side) => repeat(side, () => side.redis.hgetall('user:1'))))

    test('after a RESET has discarded the fieldset', () => expectImport(false, ({ redis }) => redis.reset()))

    test('while the client reconnects', () =>
      expectImport(false, async ({ redis, unwrapped }) => {
        await redis.echo('prepared')
        unwrapped.stream.destroy()
        await once(unwrapped, 'reconnecting')
      }))
  })
})
