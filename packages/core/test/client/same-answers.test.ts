import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CLIENTS } from '../fixture.js'
import { isOwnCommand, startSide } from '../harm/fixture.js'
import { play } from './play-steps.js'
import { autopipelinedStep, HOLDABLE_KEYS, READS, RULES, step } from './random-steps.js'

const [SIX, , FIVE] = CLIENTS
const APPEND_TWICE = "redis.call('append', KEYS[1], ARGV[1]) return redis.call('append', KEYS[1], ARGV[1])"

const subclassOf = (Client) =>
  class extends Client {
    #calls = 0
    get(...args) {
      const call = ++this.#calls
      return super.get(...args).then((value) => `${value}, from call ${call}`)
    }
    set(key, _value, ...rest) {
      return super.set(key, this.#calls, ...rest)
    }
  }

const VARIANTS = [
  ...CLIENTS,
  ...CLIENTS.map((client) => ({ ...client, title: `${client.title}, no rules`, rules: [] })),
  {
    ...SIX,
    title: 'RESP3 shapes and string numbers',
    options: { replyMapping: 'resp3', stringNumbers: true },
  },
  { ...SIX, title: 'keyPrefix and db', options: { keyPrefix: 'shop:', db: 2 } },
  { ...FIVE, title: 'ioredis 5, keyPrefix', options: { keyPrefix: 'shop:' } },
  { ...SIX, title: 'ioredis 6, autopipelining', options: { enableAutoPipelining: true } },
  { ...FIVE, title: 'ioredis 5, autopipelining', options: { enableAutoPipelining: true } },
  { ...SIX, title: 'no offline queue', options: { enableOfflineQueue: false } },
  { ...SIX, title: 'broadcast mode', invalidation: 'broadcast' },
  { ...SIX, title: 'a subclass of ioredis 6', Client: subclassOf(SIX.Client), mayPassAll: true },
  { ...FIVE, title: 'a subclass of ioredis 5, no rules', Client: subclassOf(FIVE.Client), rules: [] },
]

/**
 * What must be the same on the caller's connection under the rules. Reads of holdable keys may be answered
 * elsewhere, and each other command on such a key must arrive once. All the rest keeps its order.
 */
function promisedUnderRules(received, keyPrefix = '') {
  const names = HOLDABLE_KEYS.map((key) =>
    Buffer.from(Buffer.isBuffer(key) ? key : String(key)).toString('latin1'),
  )
  const holdable = new Set(names.flatMap((name) => [name, keyPrefix + name]))
  const namesHoldable = ([, ...args]) => args.some((arg) => holdable.has(arg))
  const commands = received
    .filter((command) => !isOwnCommand(command))
    // ioredis sends a script's text with whichever call comes first on a socket.
    .map((command) => (/^eval/i.test(command[0]) ? ['script', ...command.slice(2)] : command))
  return {
    inOrder: commands.filter((command) => !namesHoldable(command)),
    inAnyOrder: commands
      .filter((command) => namesHoldable(command) && !READS.has(command[0].toLowerCase()))
      .sort(),
  }
}

test.each(VARIANTS)('random commands are sent and answered as on a plain client: $title', async (variant) => {
  const { Client, options, invalidation, rules = RULES, mayPassAll } = variant
  const settings = {
    Client,
    options: { ...options, retryStrategy: () => 1 },
    rules,
    cacheOptions: { invalidation },
    // Redis looks for blocking commands that have timed out this many times a second.
    serverOptions: { args: ['--hz', '500'] },
  }
  const sides = [await startSide(settings, true), await startSide(settings, false)]
  for (const side of sides) {
    side.redis.defineCommand('appendTwice', { numberOfKeys: 1, lua: APPEND_TWICE })
    side.neighbour = side.connect({ keyPrefix: options.keyPrefix, db: options.db })
  }
  const promised = (received) =>
    rules.length > 0 ? promisedUnderRules(received, options.keyPrefix) : received

  const steps = fc.array(options.enableAutoPipelining ? autopipelinedStep : step, {
    minLength: 8,
    maxLength: 25,
  })
  const property = fc.asyncProperty(steps, async (steps) => {
    const [actual, expected] = await Promise.all(sides.map((side) => play(side, steps)))
    expect(actual.replies).toEqual(expected.replies)
    expect(promised(actual.received)).toEqual(promised(expected.received))
  })
  // Shrinking a call that never settles would outlast the test, and lose the counterexample.
  const limit = { interruptAfterTimeLimit: 90_000, markInterruptAsFailure: true }
  await fc.assert(property, { seed: 2027, numRuns: 30, ...limit })
  if (rules.length > 0 && !mayPassAll) expect(sides[0].cache.stats().localHits).toBeGreaterThan(100)
})
