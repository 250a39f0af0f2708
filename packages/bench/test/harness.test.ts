import { expect, test } from 'vitest'
// The built file, because it starts the contenders' processes from the script beside it.
import { compare } from '../dist/harness/compare.js'
import { formatMeasure, formatStandings } from '../src/harness/report.js'
import { percentile, spreadOf } from '../src/harness/statistics.js'
import { neverLocal, prepared, right, wrong } from './fixtures/contenders.js'

const module = new URL('./fixtures/contenders.js', import.meta.url)
const run = (comparison) => compare({ name: 'work', module, params: { factor: 2 }, ...comparison }, true)

test('a comparison rates each contender against the first', async () => {
  const [first, second] = await run({ contenders: { a: right, b: right }, callers: 3, targets: { b: 2 } })
  expect(first).toMatchObject({ label: 'a', ratio: { median: 1, min: 1, max: 1 } })
  expect(second).toMatchObject({ label: 'b', target: 2 })
  expect(second.ratio.max).toBeLessThanOrEqual(second.time.max / first.time.min)
  expect(second.ratio.min).toBeGreaterThanOrEqual(second.time.min / first.time.max)
})

test('a percentile prepares each operation', async () => {
  const [only] = await run({ contenders: { prepared }, statistic: 'p99' })
  expect(only.time.min).toBeGreaterThan(0)
})

test('a wrong value, a hot read that is not local and a stray target each fail the comparison', async () => {
  await expect(run({ contenders: { wrong } })).rejects.toThrow(/work, wrong: .*stale/s)
  await expect(run({ contenders: { neverLocal } })).rejects.toThrow(/Only 0 of \d+ reads were local/)
  await expect(run({ contenders: { right }, targets: { left: 2 } })).rejects.toThrow('names no contender')
})

test('percentiles are by nearest rank, in numeric order', () => {
  const values = Array.from({ length: 200 }, (_, i) => 200 - i)
  expect(percentile(values, 0.99)).toBe(198)
  expect(spreadOf([10, 9, 100])).toEqual({ median: 10, min: 9, max: 100 })
})

test('the report gives units, spreads and verdicts', () => {
  const report = formatStandings('work', [
    { label: 'a', time: spreadOf([90, 100, 110]), ratio: spreadOf([1]), target: undefined },
    { label: 'b', time: spreadOf([1200, 1300, 1400]), ratio: spreadOf([12, 13, 16]), target: 15 },
  ])
  expect(report.replace(/ +/g, ' ').split('\n')).toEqual([
    'work',
    ' a 100 ns (90 to 110)',
    ' b 1.3 µs (1.2 to 1.4) a is 13x (12 to 16) as fast target 15x: MISSED',
  ])
  expect(formatMeasure({ name: 'lag', value: 12.5, unit: 'ms', target: { atMost: 50 } })).toBe(
    'lag: 12.5 ms  target at most 50: met',
  )
})
