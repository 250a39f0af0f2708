import { startProcess } from '@hotkeep/testkit'
import type { Assignment } from './contender-process.js'
import { type Spread, spreadOf } from './statistics.js'
import type { Comparison } from './suite.js'

export interface Standing {
  label: string
  /** Nanoseconds per operation, over the rounds. */
  time: Spread
  /** How many times as fast the first contender was, round by round. */
  ratio: Spread
  target: number | undefined
}

const CONTENDER_PROCESS = new URL('./contender-process.js', import.meta.url)
const FULL = { rounds: 7, roundTime: 300 }
const QUICK = { rounds: 2, roundTime: 5 }
const HUNG_AFTER_MS = 120_000

/**
 * Gives each contender its own process, so that none shapes another's compiled code or heap, and runs one
 * at a time. The order rotates, and ratios are taken within a round, so that drift in the machine cancels.
 */
export async function compare<Params>(comparison: Comparison<Params>, quick: boolean): Promise<Standing[]> {
  const { params, callers = 1, statistic = 'mean', targets = {} } = comparison
  const { rounds, roundTime } = quick ? QUICK : { ...FULL, roundTime: comparison.roundTime ?? FULL.roundTime }
  const stray = Object.keys(targets).find((label) => !(label in comparison.contenders))
  if (stray) throw new Error(`${comparison.name}: the target "${stray}" names no contender`)

  const entrants = Object.entries(comparison.contenders).map(([label, { name }]) => {
    const child = startProcess(CONTENDER_PROCESS)
    async function call<Result>(step: string, argument: unknown): Promise<Result> {
      const timer = setTimeout(child.kill, HUNG_AFTER_MS)
      try {
        return await child.call<Result>(step, argument)
      } catch (cause) {
        throw new Error(`${comparison.name}, ${label}: ${cause}`, { cause })
      } finally {
        clearTimeout(timer)
      }
    }
    const assignment: Assignment = { module: String(comparison.module), name, params, callers, statistic }
    return { label, child, call, assignment, times: [] as number[] }
  })
  try {
    for (const { call, assignment } of entrants) await call('setUp', assignment)
    for (const { call } of entrants) await call('warmUp', roundTime)
    for (let round = 0; round < rounds; round++) {
      const lead = round % entrants.length
      for (const { call, times } of [...entrants.slice(lead), ...entrants.slice(0, lead)]) {
        times.push(await call<number>('round', roundTime))
      }
    }
  } finally {
    await Promise.all(entrants.map(({ child }) => child.kill()))
  }
  return entrants.map(({ label, times }) => ({
    label,
    time: spreadOf(times),
    ratio: spreadOf(times.map((time, round) => time / (entrants[0]?.times[round] ?? Number.NaN))),
    target: targets[label],
  }))
}
