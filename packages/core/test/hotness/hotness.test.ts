import { FakeClock } from '@hotkeep/testkit'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { Events } from '../../src/base/events.js'
import { Hotness } from '../../src/hotness/hotness.js'
import { Policy } from '../../src/hotness/policy.js'
import { parseRules } from '../../src/protocol/rules.js'
import { collect } from '../fixture.js'

const hitsOf = (id) => ({ id, kind: 'client', hits: 0, hitBytes: 0 })

function create(rules = [{ match: '*', threshold: 20 }], capacity = 1000) {
  const clock = new FakeClock()
  const events = new Events()
  const policy = new Policy(parseRules(rules, 'rules'), 'serve')
  const hotness = new Hotness({ clock, events, policy, capacity, seed: 1 })
  onTestFinished(() => hotness.close())
  const isHot = (key) => hotness.counter(key)?.hot ?? false
  /** `reads` reads, spread evenly over `ms`. */
  function read(key, reads, ms = 0) {
    for (let done = 0; done < reads; done++) {
      clock.advance(ms / reads)
      hotness.read(key)
      hotness.sweep()
    }
  }
  return { clock, events, policy, hotness, isHot, read }
}

test('a key is hot at the very read that reaches its threshold', () => {
  const { isHot, read } = create()
  read('a', 19, 500)
  expect(isHot('a')).toBe(false)
  read('a', 1)
  expect(isHot('a')).toBe(true)
})

test('a key is promoted when a sliding window says so, to within a tenth of the window', () => {
  const property = fc.property(fc.array(fc.nat(400), { minLength: 1, maxLength: 60 }), (gaps) => {
    const { clock, hotness, isHot } = create([{ match: '*', threshold: 6 }])
    const times = []
    const within = (ms) => times.filter((time) => clock.now() - time <= ms).length
    for (const gap of gaps) {
      clock.advance(gap)
      hotness.sweep()
      hotness.read('a')
      times.push(clock.now())
      if (within(900) >= 6) expect(isHot('a')).toBe(true)
      if (within(1100) < 6) expect(isHot('a')).toBe(false)
      if (isHot('a')) break
    }
  })
  fc.assert(property, { seed: 3, numRuns: 200 })
})

test('the first matching rule gives the threshold and the window', () => {
  const { isHot, read } = create([
    { match: 'slow:*', threshold: 5, window: '1m' },
    { match: '*', threshold: 5 },
  ])
  read('slow:1', 5, 50_000)
  expect(isHot('slow:1')).toBe(true)
  read('fast:1', 5, 50_000)
  expect(isHot('fast:1')).toBe(false)
})

test('a hot key stays hot at half its threshold, then cools and is forgotten', async () => {
  const { clock, events, hotness, isHot, read } = create()
  const [hot, cooled] = [collect(events, 'hot'), collect(events, 'cooled')]
  read('a', 20)
  read('a', 120, 10_000)
  expect(isHot('a')).toBe(true)
  read('a', 40, 10_000)
  expect(isHot('a')).toBe(false)
  clock.advance(2000)
  hotness.sweep()
  expect(hotness.counter('a')).toBeUndefined()
  await Promise.resolve()
  expect(hot).toEqual([{ key: 'a', rate: 20, source: 'local' }])
  expect(cooled).toEqual([{ key: 'a' }])
})

test('local hits alone keep a key hot, and its rate visible', () => {
  const { clock, hotness, isHot, read } = create()
  read('a', 20)
  const hits = hitsOf('a')
  for (let tick = 0; tick < 100; tick++) {
    clock.advance(100)
    for (let hit = 0; hit < 50; hit++) hotness.hit(hits, 10)
    hotness.sweep()
  }
  expect(isHot('a')).toBe(true)
  expect(hotness.counter('a').rate(clock.now())).toBeGreaterThanOrEqual(500)
  expect(hotness.totals.localHits).toBe(5000)
})

test('hits alone make a key hot, as one that is held from its first read has no other reads', () => {
  const { hotness, isHot } = create()
  const hits = hitsOf('a')
  for (let hit = 0; hit < 20; hit++) hotness.hit(hits, 10)
  hotness.flush()
  expect(isHot('a')).toBe(true)
})

test('a hot key is found within a scan of a million cold ones, and none of those is followed', () => {
  const { clock, hotness, isHot } = create()
  for (let index = 0; index < 1_000_000; index++) {
    hotness.read(`cold:${index}`)
    if (index % 500 === 0) clock.advance(1)
    if (index % 20_000 === 0) hotness.read('warm')
  }
  expect(isHot('warm')).toBe(true)
  expect([...hotness.counters()].map(({ id }) => id)).toEqual(['warm'])
})

test('a full table gives way to a hotter key, and never gives up a pin', () => {
  const { hotness, isHot, read } = create(undefined, 8)
  hotness.keepHot('pinned', 'pin', 60_000)
  for (let index = 0; index < 100; index++) read(`warm:${index}`, 21, 100)
  read('hottest', 1000, 100)
  expect([isHot('pinned'), isHot('hottest')]).toEqual([true, true])
  expect([...hotness.counters()]).toHaveLength(8)
})

test('a key that changes at every read is write-hot for a while; a burst of writes is not', () => {
  const { hotness, read } = create()
  const obstacle = () => hotness.eligibility.obstacle('a', 'client')
  read('a', 20)
  for (let write = 0; write < 100; write++) hotness.write('a')
  expect(obstacle()).toBeUndefined()
  for (let round = 0; round < 20; round++) {
    read('a', 1)
    hotness.write('a')
  }
  expect(obstacle()).toBe('write-hot')
  read('a', 100, 1100)
  expect(obstacle()).toBeUndefined()
})

test("a detector's rules come after the instance's own local: false and report: false", () => {
  const { policy, hotness, read } = create([
    { match: 'flag:*', local: false },
    { match: 'token:*', report: false, threshold: 20 },
    { match: 'product:*' },
  ])
  const reported = new Set()
  hotness.sink = { add: (id) => reported.add(id) }
  policy.steer({
    rules: parseRules([{ match: '*', threshold: 2 }], 'rules'),
    bans: ['banned'],
    mode: undefined,
  })
  const keys = ['flag:1', 'token:1', 'product:1', 'other', 'banned']
  for (const key of keys) read(key, 2)
  expect(keys.map((key) => hotness.eligibility.obstacle(key, 'client'))).toEqual([
    'local: false',
    'not hot',
    undefined,
    undefined,
    'banned',
  ])
  expect(reported).not.toContain('token:1')
})

test('counts by rule add up to the totals, stay bounded and never go down as rules change', () => {
  const { policy, hotness } = create([{ match: 'secret:*', report: false }])
  let before = []
  for (let round = 0; round < 300; round++) {
    const rules = parseRules([{ match: `k${round}:*`, threshold: 1 }], 'rules')
    policy.steer({ rules, bans: [], mode: undefined })
    hotness.read(`k${round}:1`)
    hotness.hit(hitsOf(`k${round}:1`), 0)
    hotness.flush()
    for (const key of ['secret:1', 'plain', 'x'.repeat(2000)]) hotness.read(key)
    hotness.write(`k${round}:1`)
    const rows = hotness.byRule.list()
    expect(before.every((row, at) => rows[at].rule === row.rule && rows[at].misses >= row.misses)).toBe(true)
    before = rows
  }
  hotness.flush()
  const rows = hotness.byRule.list()
  const sum = (name) => rows.reduce((total, row) => total + row[name], 0)
  const { localHits, misses, writes } = hotness.totals
  expect([sum('localHits'), sum('misses'), sum('writes')]).toEqual([localHits, misses, writes])
  expect(rows).toHaveLength(258)
  expect(rows.slice(0, 3)).toEqual([
    { rule: 'k0:*', localHits: 1, misses: 1, writes: 1 },
    { rule: '(other)', localHits: 44, misses: 644, writes: 44 },
    { rule: '(none)', localHits: 0, misses: 300, writes: 0 },
  ])
})
