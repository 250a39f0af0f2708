import { expect, test } from 'vitest'
import { startRemote } from '../dist/harness/remote.js'
import breadth from '../dist/suites/breadth.js'
import { faultsOf, NOISE_BYTES } from '../src/breadth/growth.js'
import { SET_UP, survey } from '../src/breadth/survey.js'
import { growthTable, summaryTables } from '../src/breadth/tables.js'
import { samples } from './fixtures/samples.js'
import { runQuickly } from './run-quickly.js'

const sizes = [1, 100, 1000, 10_000]
const rowOf = (call, sampleAt) => ({ call, samples: sizes.map(sampleAt) })

test('growth that outruns the job is marked, and noise in memory is not', () => {
  const faultOf = (sampleAt) => faultsOf(sizes, rowOf('call', sampleAt))
  expect(faultOf((n) => ({ ns: n * Math.log(n + 9), bytes: 5000 * n }))).toBe('')
  expect(faultOf((n) => ({ ns: 70, bytes: n === 1000 ? NOISE_BYTES : -20, flat: true }))).toBe('')
  expect(faultOf((n) => ({ ns: n * n, bytes: 0 }))).toBe('time WORSE THAN LINEAR')
  expect(faultOf((n) => ({ bytes: n * n }))).toBe('memory WORSE THAN LINEAR')
  expect(faultOf((n) => ({ ns: n, bytes: 0, flat: true }))).toBe('time NOT CONSTANT')
})

test('memory is what a call keeps, not its garbage, and a wrong result fails', async () => {
  const { call, kill } = await startRemote(
    new URL('./fixtures/samples.js', import.meta.url),
    samples,
    undefined,
  )
  try {
    expect(await call('bytes', 'keeping')).toBeGreaterThan(12e6)
    expect(await call('bytes', 'littering')).toBeLessThan(4e6)
    await expect(call('bytes', 'wrong')).rejects.toThrow('stale')
  } finally {
    await kill()
  }
})

test('a call that fails or hangs is reported, and the others go on in a new process', async () => {
  const counts = { started: 0, killed: 0 }
  // Answers come before any timer can fire, so only the call that never answers meets its limit.
  async function start() {
    counts.started++
    let size: number
    const steps = {
      setUp(next) {
        size = next
        if (size === 10_000) throw new Error('no room')
        return { names: ['hangs', 'throws', 'works'], bytes: 0 }
      },
      sample(name) {
        if (name === 'hangs' && size > 1) return new Promise(() => {})
        if (name === 'throws') throw new Error('wrong')
        return { ns: size, bytes: 0 }
      },
      tearDown() {},
    }
    return { call: async (step, argument) => steps[step](argument), kill: async () => void counts.killed++ }
  }
  const rows = await survey(start, sizes, { setUp: 5, call: 5 })
  expect(rows.map(({ call, samples, failure }) => [call, samples.length, failure])).toEqual([
    ['hangs', 1, 'at 100: no answer in 0.005 s'],
    ['throws', 0, 'at 1: wrong'],
    ['works', 3, undefined],
    [SET_UP, 3, 'at 10000: no room'],
  ])
  expect(counts).toEqual({ started: 3, killed: 3 })
  const faults = growthTable({ name: 'group', sizes, rows }).rows.map(({ fault }) => fault)
  expect(faults).toEqual(['FAILED', 'FAILED', '', 'FAILED'])
})

test('the summary names the rows that outgrow their job, the slowest and the failed', () => {
  const rows = [
    rowOf('linear', (n) => ({ ns: n, bytes: 0 })),
    rowOf('quadratic', (n) => ({ ns: n * n, bytes: 0 })),
    { call: 'broken', samples: [], failure: 'at 1: wrong' },
  ]
  const calls = summaryTables([{ name: 'group', sizes, rows }]).map((table) =>
    table.rows.map(({ call }) => call),
  )
  expect(calls).toEqual([['quadratic'], ['quadratic', 'linear'], ['broken']])
})

test.each(['bytes in a value', 'rules', 'keys in one call', 'keys in the Keyv store', 'members or users'])(
  'every SDK call in the table of %s gives its expected result',
  async (input) => {
    const [{ name, rows }] = await runQuickly(breadth, `${input}, standalone`)
    expect(name).toBe(`${input}, standalone`)
    expect(rows.length).toBeGreaterThan(1)
    expect(rows.filter(({ fault }) => fault === 'FAILED')).toEqual([])
  },
)
