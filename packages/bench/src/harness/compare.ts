import { entrant } from './entrant.js'
import { type Remote, startRemote } from './remote.js'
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

const ENTRANT = new URL('./entrant.js', import.meta.url)
const FULL = { rounds: 7, roundTime: 300 }
const QUICK = { rounds: 2, roundTime: 5 }

/**
 * Gives each contender its own process, so that none shapes another's compiled code or heap, and runs one
 * at a time. The order rotates, and ratios are taken within a round, so that drift in the machine cancels.
 */
export async function compare<Params>(comparison: Comparison<Params>, quick: boolean): Promise<Standing[]> {
  const { params, callers = 1, statistic = 'mean', targets = {} } = comparison
  const { rounds, roundTime } = quick ? QUICK : { ...FULL, roundTime: comparison.roundTime ?? FULL.roundTime }
  const stray = Object.keys(targets).find((label) => !(label in comparison.contenders))
  if (stray) throw new Error(`${comparison.name}: the target "${stray}" names no contender`)

  const blame = (label: string) => (cause: unknown) => {
    throw new Error(`${comparison.name}, ${label}: ${cause}`, { cause })
  }
  const entrants: { label: string; remote: Remote<Awaited<ReturnType<typeof entrant>>>; times: number[] }[] =
    []
  try {
    for (const [label, { name }] of Object.entries(comparison.contenders)) {
      const assignment = { module: String(comparison.module), name, params, callers, statistic }
      const remote = await startRemote(ENTRANT, entrant, assignment).catch(blame(label))
      entrants.push({ label, remote, times: [] })
    }
    for (const { label, remote } of entrants) await remote.call('warmUp', roundTime).catch(blame(label))
    for (let round = 0; round < rounds; round++) {
      const lead = round % entrants.length
      for (const { label, remote, times } of [...entrants.slice(lead), ...entrants.slice(0, lead)]) {
        times.push(await remote.call('round', roundTime).catch(blame(label)))
      }
    }
  } finally {
    await Promise.all(entrants.map(({ remote }) => remote.kill()))
  }
  return entrants.map(({ label, times }) => ({
    label,
    time: spreadOf(times),
    ratio: spreadOf(times.map((time, round) => time / (entrants[0]?.times[round] ?? Number.NaN))),
    target: targets[label],
  }))
}
