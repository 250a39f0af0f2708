import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { drawChart } from '../src/chart/draw.js'
import { formatTable } from '../src/harness/report.js'
import { ResultsFile } from '../src/harness/results.js'
import { spreadOf } from '../src/harness/statistics.js'
import { isRightAnswer, productOf } from '../src/service/products.js'

const standing = (label, ns) => ({ label, time: spreadOf([ns]), ratio: spreadOf([1]) })
const comparison = (name, ...standings) => ({ kind: 'comparison', name, statistic: 'mean', standings })

test('the chart draws the hot reads of a results file to scale', () => {
  const folder = mkdtempSync(join(tmpdir(), 'hotkeep-bench-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, 'results.json')
  const file = new ResultsFile(path, 'a machine\nits versions', false)
  const draw = () => drawChart(JSON.parse(readFileSync(path, 'utf8')))
  file.add('client', comparison('cold get', standing('hotkeep', 5)))
  expect(draw).toThrow('no comparison of hot reads')
  file.add('client', comparison('hot get', standing('hotkeep', 100), standing('<peer>', 400)))
  const chart = draw()
  expect([...chart.matchAll(/<rect[^>]* width="(\d+)"/g)].map(([, width]) => width)).toEqual(['440', '110'])
  expect(chart).toContain('2.5M (400 ns each)')
  expect(chart).toContain('a machine')
  expect(chart).not.toMatch(/<peer>|cold get/)
})

test('a table lines up its cells, with units', () => {
  const rows = [
    { call: 'a', cost: { ns: 1500 } },
    { call: 'longer', cost: { bytes: 20 }, times: 2 },
  ]
  expect(formatTable({ name: 'work', rows }).split('\n')).toEqual([
    'work',
    '  call      cost  times',
    '  a       1.5 µs',
    '  longer    20 B      2',
  ])
})

test("the service's check refuses another key's product, and a torn one", () => {
  const answer = (product) => `product:1 ${JSON.stringify(product)}`
  expect(isRightAnswer(answer(productOf('product:1', 7)))).toBe(true)
  expect(isRightAnswer(answer(productOf('product:2', 7)))).toBe(false)
  expect(isRightAnswer(answer({ ...productOf('product:1', 7), version: 8 }))).toBe(false)
  expect(isRightAnswer(answer(null))).toBe(false)
})
