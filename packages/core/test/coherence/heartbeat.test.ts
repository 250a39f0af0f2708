import { until } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { Heartbeat } from '../../src/coherence/heartbeat.js'
import { Lease } from '../../src/local/copy.js'

const MAX_STALE_MS = 60

test.each([
  ['in use', false, 1],
  ['resting', true, 2],
])('a link that is %s keeps its lease with no gap', async (_, isResting, ticksPerBeat) => {
  const lease = new Lease()
  let ticks = 0
  const beats = []
  // Each tick of the timer asks this first, so the clock follows the timer however late that is.
  const tier = {
    fence: 0,
    get isResting() {
      ticks++
      return isResting
    },
  }
  const clock = { now: () => (ticks * MAX_STALE_MS) / 3 }
  const reader = { send: async () => beats.push({ tick: ticks, isLeased: clock.now() < lease.until }) }
  const listeners = { pingReceiver() {}, isCurrent: () => true, onAnswer() {}, onLate() {} }
  const heartbeat = new Heartbeat({ reader, tier, lease, clock, maxStaleMs: MAX_STALE_MS, ...listeners })
  onTestFinished(() => heartbeat.stop())

  await until(() => beats.length > 6)
  expect(beats.slice(1, 6)).toEqual(
    [1, 2, 3, 4, 5].map((beat) => ({ tick: beat * ticksPerBeat, isLeased: true })),
  )
})
