import { describe, expect, test } from 'vitest'
import { expectAsPlain, outcomes, repeat, VARIANTS } from './fixture.js'
import { failWith } from './tap.js'

const FAILURE = 'upstream failure'
const KEYS = ['a', 'b', 'down', 'c', 'a']
const MGET = `local replies = {}
for at, key in ipairs(KEYS) do replies[at] = key == 'down' and {err = ARGV[1]} or redis.call('get', key) end
return replies`

/** Like Envoy when the shard of the key 'down' has failed: an MGET has the error in that key's place. */
function behindEnvoy(variant) {
  const shard = { isDown: true }
  function rewrite([name, ...args]) {
    if (!shard.isDown || !args.includes('down')) return undefined
    return /^mget$/i.test(name) ? ['eval', MGET, String(args.length), ...args, FAILURE] : failWith(FAILURE)
  }
  return (scenario) =>
    expectAsPlain({ ...variant, rewrite }, async (side) => {
      shard.isDown = true
      await side.other.mset('a', 1, 'b', 2, 'c', 3, 'down', 4)
      return scenario(side, shard)
    })
}

const shown = (replies) => replies.map((reply) => (reply instanceof Error ? { error: reply.message } : reply))

describe.each(VARIANTS)('$title', (variant) => {
  test('among the GETs of one turn, the one of a failed shard rejects', async () => {
    const rounds = await behindEnvoy(variant)((side) =>
      repeat(side, () => outcomes(KEYS.map((key) => side.redis.get(key)))),
    )
    expect(rounds.at(-1)).toEqual(['1', '2', { rejected: expect.stringContaining(FAILURE) }, '3', '1'])
  })

  test.each(['mget', 'mgetBuffer'])(
    '%s has the error in that key’s place, and never holds it',
    async (method) => {
      const { during, after } = await behindEnvoy(variant)(async (side, shard) => {
        const read = () => side.redis[method](KEYS).then(shown)
        const during = await repeat(side, read)
        shard.isDown = false
        return { during, after: [await side.redis.get('down'), await read()] }
      })
      expect([during.at(-1)[2], after[0]]).toEqual([{ error: expect.stringContaining(FAILURE) }, '4'])
    },
  )
})
