import { FakeClock } from '@hotkeep/testkit'
import { Events } from '../../src/base/events.js'
import { Hotness } from '../../src/hotness/hotness.js'
import { Policy } from '../../src/hotness/policy.js'
import { Lease } from '../../src/local/copy.js'
import { LocalTier } from '../../src/local/tier.js'
import { parseRules } from '../../src/protocol/rules.js'

/** A tier with no server, and a value for it that never expires. */
export function tierOf(rules, maxEntries) {
  const clock = new FakeClock()
  const policy = new Policy(parseRules(rules, 'rules'), 'serve')
  const hotness = new Hotness({
    clock,
    events: new Events(),
    policy,
    capacity: 10,
    seed: 1,
    sweptByOwner: true,
  })
  const limits = { maxEntries, maxBytes: 1e6, maxValueBytes: 1e6 }
  const tier = new LocalTier({ app: 'a', clock, hotness, limits, seed: 1 })
  const lease = Object.assign(new Lease(), { until: Infinity })
  const held = {
    lease,
    fence: 0,
    expiresAt: Infinity,
    recheckAt: Infinity,
    value: 'v',
    bytes: 1,
    payloadBytes: 1,
  }
  return { clock, hotness, tier, held }
}
