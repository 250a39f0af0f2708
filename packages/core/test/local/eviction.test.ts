import { FakeClock } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { Events } from '../../src/base/events.js'
import { Hotness } from '../../src/hotness/hotness.js'
import { Policy } from '../../src/hotness/policy.js'
import { ENTRY, GET, Lease } from '../../src/local/copy.js'
import { LocalTier } from '../../src/local/tier.js'
import { parseRules } from '../../src/protocol/rules.js'

test.each([
  ['client', GET],
  ['entry', ENTRY],
  ['client', 'hgetall'],
])(
  'an evicted copy lets go of its value at once, and its hits still count as %s reads',
  (kind, signature) => {
    const clock = new FakeClock()
    const policy = new Policy(parseRules([{ match: '*', threshold: 1 }], 'rules'), 'serve')
    const hotness = new Hotness({
      clock,
      events: new Events(),
      policy,
      capacity: 10,
      seed: 1,
      sweptByOwner: true,
    })
    const limits = { maxEntries: 1, maxBytes: 1e6, maxValueBytes: 1e6 }
    const tier = new LocalTier({ app: 'a', clock, hotness, limits, seed: 1 })
    const lease = Object.assign(new Lease(), { until: Infinity })
    const held = { lease, fence: 0, expiresAt: Infinity, recheckAt: Infinity, bytes: 1, payloadBytes: 1 }
    tier.hold('evicted', signature, held, 'new')
    const copy = tier.peek('evicted')
    tier.reply('evicted', signature)

    tier.hold('next', GET, { ...held }, 'new')

    expect(copy.all()).toEqual([])
    hotness.flush()
    expect(hotness.counter('evicted').recent[kind]).toBe(1)
  },
)
