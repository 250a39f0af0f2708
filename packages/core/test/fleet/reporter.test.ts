import { FakeClock, seededRandom, until, zipf } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { Events } from '../../src/base/events.js'
import { EarlyReports } from '../../src/fleet/early-reports.js'
import { InstanceStatus } from '../../src/fleet/instance-status.js'
import { Reporter } from '../../src/fleet/reporter.js'
import { Hotness } from '../../src/hotness/hotness.js'
import { Policy } from '../../src/hotness/policy.js'
import { toDetector } from '../../src/protocol/messages.js'

const instance = '0123456789abcdef'

/** Its regular rounds are an hour apart, so whatever it sends is early. */
function reporterTo(detectors) {
  const [clock, policy, sent] = [new FakeClock(), new Policy([], 'serve'), []]
  const hotness = new Hotness({
    clock,
    events: new Events(),
    policy,
    capacity: 100,
    seed: 1,
    sweptByOwner: true,
  })
  const bus = {
    send: (channel, bytes) => sent.push({ channel, version: bytes[1], ...toDetector.decode(bytes) }),
  }
  const reporter = new Reporter({ instance, clock, hotness, policy }, bus, { reports: 0, sampledReports: 0 })
  onTestFinished(() => reporter.close())
  reporter.follow({ detectors, reportMs: 3_600_000, step: 1 })
  reporter.send()
  return { hotness, reporter, sent }
}

const detector = (digit, wire) => ({ id: digit.repeat(16), sharded: false, wire })

test('a key that stands out here, or that a detector watches, is reported without waiting', async () => {
  const { hotness, reporter, sent } = reporterTo([detector('a', 2)])
  for (const key of ['crowd', 'crowd']) hotness.read(key)
  await until(() => sent.length === 1)
  hotness.read('asked for')
  reporter.watch(['asked for'])
  await until(() => sent.length === 2)
  expect(sent.map(({ keys }) => String(keys))).toEqual(['crowd', 'asked for'])
})

test.each([
  ['two detectors share one bundle', [2, 2], ['2 bundle']],
  ['a detector of version 1 gets plain messages', [1, 2], ['1 report', '1 status', '2 bundle']],
])('%s', (_, wires, expected) => {
  const { hotness, reporter, sent } = reporterTo([detector('a', wires[0]), detector('b', wires[1])])
  for (let id = 0; id < 20; id++) hotness.read(`key:${id}`)
  const parts = { instance, clock: new FakeClock(), policy: { mode: 'off' }, stats: () => ({ byRule: [] }) }
  reporter.addStatus(new InstanceStatus(parts, {}).status('', 1000))
  reporter.send()
  expect(sent.map(({ version, type }) => `${version} ${type}`)).toEqual(expected)
  expect(sent.filter(({ mode }) => mode === 'off')).toEqual([])
})

test.each([30, 3000])('at %i steady reads a second, early reports stay under one in two seconds', (rate) => {
  const clock = new FakeClock()
  const early = new EarlyReports(clock)
  const next = zipf(1000, 1, seededRandom(1))
  const unreported = new Map()
  let [sentAt, earlyReports, isDue] = [clock.now(), 0, false]
  for (let read = 0; read < rate * 600; read++) {
    clock.advance(1000 / rate)
    const key = `key:${next()}`
    unreported.set(key, (unreported.get(key) ?? 0) + 1)
    const isUrgent = early.isUrgent(key, unreported.get(key), 20)
    isDue ||= isUrgent
    if (clock.now() - sentAt < (isDue ? 25 : 350)) continue
    earlyReports += Number(isDue)
    isDue = false
    sentAt = clock.now()
    early.sent(sentAt)
    unreported.clear()
  }
  expect(earlyReports / 600).toBeLessThan(0.5)
})

test('an idle instance sends under one status in 30 s, and its next rate leaves the idle time out', () => {
  const [clock, stats] = [new FakeClock(), { byRule: [], misses: 0, audits: 0 }]
  const instanceStatus = new InstanceStatus(
    { instance, clock, policy: { mode: 'serve' }, stats: () => stats },
    {},
  )
  const run = (seconds) =>
    Array.from({ length: seconds }, () => {
      clock.advance(1000)
      stats.audits++
      return instanceStatus.dueStatus('', 1000, true)
    }).filter(Boolean)
  expect(run(2).map(({ nextMs }) => nextMs)).toEqual([1000, 45_000])
  const idle = run(300)
  expect(idle).toHaveLength(6)
  stats.misses++
  expect(run(1)).toMatchObject([{ activeMs: idle.at(-1).activeMs + 1000, nextMs: 1000 }])
})
