import { FakeClock } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { Events } from '../../src/base/events.js'
import { Absences } from '../../src/coherence/absences.js'
import { Filler } from '../../src/coherence/filler.js'
import { Hotness } from '../../src/hotness/hotness.js'
import { Policy } from '../../src/hotness/policy.js'
import { GET, Lease } from '../../src/local/copy.js'
import { LocalTier } from '../../src/local/tier.js'
import { parseRules } from '../../src/protocol/rules.js'

const LENGTH = 8
const rules = parseRules([{ match: '*', threshold: 1 }], 'rules')

/**
 * The real filler and tier against a model of one key in Redis, with one-shot tracking. Each step that
 * a network could delay is an event of its own. A step is undefined while it cannot happen.
 */
function world(hotness, clock) {
  const limits = { maxEntries: 10, maxBytes: 1 << 20, maxValueBytes: 1000 }
  const tier = new LocalTier({ app: 'app', clock, hotness, limits })
  const counter = hotness.read('k')
  const redis = { version: 0, tracked: false }
  const sent = []
  const answered = []
  let invalidations = []
  let ownWrite
  /** The oldest version that a local read may return. */
  let floor = 0
  let link

  function connect() {
    const lease = Object.assign(new Lease(), { until: 1e9 })
    const reads = { add: () => new Promise((reply) => sent.push({ reply, link })), hurry() {} }
    link = {
      lease,
      absences: new Absences(),
      registry: { isRegistered: true },
      isServing: true,
      terms: { mode: 'tracking' },
      reads,
    }
  }
  connect()
  const filler = new Filler({
    links: { of: () => link },
    topology: {},
    events: new Events(),
    auditor: { wake() {} },
    maxStaleMs: 1000,
    ...{ tier, hotness, clock },
  })

  function write() {
    redis.version++
    if (redis.tracked) invalidations.push(redis.version)
    redis.tracked = false
  }

  const steps = () => ({
    miss() {
      const read = { name: 'get', args: [], buffers: false }
      filler.fill({
        id: 'k',
        name: 'k',
        counter,
        signature: GET,
        read,
        keep: (value) => ({ value, bytes: 1 }),
      })
    },
    runFill:
      sent[0] &&
      (() => {
        const fill = sent.shift()
        redis.tracked ||= fill.link === link
        answered.push({ ...fill, version: redis.version })
      }),
    answerFill:
      answered[0] &&
      (async () => {
        const { reply, version } = answered.shift()
        reply({ value: version, exists: true, ttlMs: Number.POSITIVE_INFINITY })
        for (let tick = 0; tick < 12; tick++) await null
      }),
    write,
    invalidate: invalidations[0] && (() => invalidations.shift() && tier.invalidate('k')),
    beginOwnWrite:
      ownWrite === undefined &&
      (() => {
        tier.beginWrite('k')
        ownWrite = 'sent'
        floor = Number.POSITIVE_INFINITY
      }),
    endOwnWrite:
      ownWrite === 'sent' &&
      (() => {
        write()
        tier.endWrite('k')
        ownWrite = undefined
        floor = redis.version
      }),
    disconnect() {
      link.lease.until = 0
      tier.dropAll(link.lease)
      invalidations = []
      redis.tracked = false
      connect()
    },
  })

  /** A copy may trail Redis only while its invalidation is on the way, and never trails an own write. */
  function check() {
    const held = tier.text('k')
    if (held === undefined) return 'miss'
    const isSound = held.value >= floor && (held.value === redis.version || invalidations.length > 0)
    return isSound ? 'hit' : 'stale'
  }
  return { steps, check }
}

test(`no ordering of up to ${LENGTH} reads, fills, writes, invalidations and disconnects leaves a stale copy`, async () => {
  const clock = new FakeClock()
  const hotness = new Hotness({
    clock,
    events: new Events(),
    policy: new Policy(rules, 'serve'),
    capacity: 9,
    seed: 1,
  })
  // Write-hot keys would hide orderings by not being held.
  hotness.changed = () => {}
  const outcomes = { hit: 0, miss: 0, stale: 0 }
  const stale = []

  async function explore(ordering) {
    const { steps, check } = world(hotness, clock)
    for (const name of ordering) await steps()[name]()
    const outcome = check()
    // Each fill leaves an immediate behind, which holds on to its world until it has run.
    if (outcomes[outcome]++ % 1000 === 0) await new Promise(setImmediate)
    if (outcome === 'stale') stale.push(ordering.join(' '))
    if (ordering.length === LENGTH) return
    for (const [name, step] of Object.entries(steps())) {
      // Doing these twice in a row adds nothing.
      const repeats = name === ordering.at(-1) && ['miss', 'write', 'disconnect'].includes(name)
      if (step && !repeats) await explore([...ordering, name])
    }
  }
  await explore([])
  hotness.close()

  expect(stale.slice(0, 5)).toEqual([])
  expect(outcomes.hit).toBeGreaterThan(500)
})
