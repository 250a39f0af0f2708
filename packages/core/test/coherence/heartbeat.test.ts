import { FakeClock } from '@hotkeep/testkit'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Heartbeat } from '../../src/coherence/heartbeat.js'
import { Lease } from '../../src/local/copy.js'

test.each([
  ['in use', false, 3],
  ['resting', true, 1.5],
])('a link that is %s keeps its lease with no gap', async (_, isResting, beatsPerLease) => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const [clock, lease] = [new FakeClock(), new Lease()]
  const connect = () => ({ ping: vi.fn(async () => 'PONG'), stream: { cork() {}, uncork() {} } })
  const [receiver, filler] = [connect(), connect()]
  const listeners = { isCurrent: () => true, isResting: () => isResting, onAnswer() {}, onLate() {} }
  const heartbeat = new Heartbeat({ receiver, filler, lease, clock, maxStaleMs: 900, ...listeners })
  onTestFinished(() => heartbeat.stop())
  await vi.advanceTimersByTimeAsync(0)

  for (let step = 0; step < 90; step++) {
    clock.advance(100)
    expect(lease.until - clock.now()).toBeGreaterThan(250)
    await vi.advanceTimersByTimeAsync(100)
  }
  expect(receiver.ping).toHaveBeenCalledTimes(1 + 10 * beatsPerLease)
})
