import { withSpread } from '../harness/report.js'
import { spreadOf } from '../harness/statistics.js'
import type { Bench } from '../harness/suite.js'
import { CACHING_PEERS, LABELS, type Label } from './contenders.js'
import { type Round, type Setting, startStand } from './stand.js'

const FULL = { firstWarmMs: 2000, rounds: 5, warmMs: 250, measuredMs: 750 }
const QUICK = { firstWarmMs: 0, rounds: 1, warmMs: 0, measuredMs: 50 }

interface Entrant {
  label: Label
  rounds: Round[]
  staleReads: number
  held: number
}

/** Has the contenders serve one page in one setting by turns, and prints the result under `name`. */
export async function race(bench: Bench, name: string, setting: Setting): Promise<void> {
  const plan = bench.size(FULL, QUICK)
  // A Cluster waits for seconds before it serves, so the stands start together.
  const starts = LABELS.map((label) => startStand(bench, label, setting))
  await Promise.allSettled(starts)
  const runners = (await Promise.all(starts)).map((stand) => ({ stand, rounds: [] as Round[] }))
  for (const { stand } of runners) await stand.warmUp(plan.firstWarmMs)
  for (let turn = 0; turn < plan.rounds; turn++) {
    for (const { stand, rounds } of [...runners.slice(turn), ...runners.slice(0, turn)]) {
      rounds.push(await stand.round(plan.warmMs, plan.measuredMs))
    }
  }
  const entrants = await Promise.all(
    runners.map(async ({ stand, rounds }) => ({ label: stand.label, rounds, ...(await stand.totals()) })),
  )
  report(bench, name, entrants)
  if (entrants.some(({ label, staleReads }) => label === 'hotkeep' && staleReads > 0)) {
    throw new Error(`${name}: hotkeep served a stale read`)
  }
}

function report(bench: Bench, name: string, entrants: Entrant[]): void {
  const valuesOf = (label: Label, field: keyof Round) =>
    entrants.find((entrant) => entrant.label === label)?.rounds.map((round) => round[field]) ?? []
  function ratio(label: Label, other: Label, field: keyof Round) {
    const others = valuesOf(other, field)
    return spreadOf(valuesOf(label, field).map((value, turn) => value / (others[turn] ?? Number.NaN)))
  }

  const rows = entrants.map(({ label, held, staleReads }) => {
    const median = (field: keyof Round) => spreadOf(valuesOf(label, field)).median
    const overPlain = (field: keyof Round) => withSpread(ratio(label, 'ioredis', field))
    return {
      contender: label,
      'pages/s': median('pagesPerSecond'),
      'pages x ioredis': overPlain('pagesPerSecond'),
      'Redis CPU/page': { ns: median('cpuNs') },
      'CPU x ioredis': overPlain('cpuNs'),
      'commands/page': median('commands'),
      'commands x ioredis': overPlain('commands'),
      held,
      'stale reads': staleReads,
    }
  })
  bench.table({ name, rows })

  const speedOver = (other: Label) => ratio('hotkeep', other, 'pagesPerSecond').median
  const measures = [
    ['pages a second over ioredis', speedOver('ioredis'), { atLeast: 3 }],
    [
      'pages a second over the best caching client',
      Math.min(...CACHING_PEERS.map(speedOver)),
      { atLeast: 2 },
    ],
    ['Redis CPU a page over ioredis', ratio('hotkeep', 'ioredis', 'cpuNs').median, { atMost: 0.4 }],
  ] as const
  for (const [what, value, target] of measures) {
    bench.measure({ name: `${name}: hotkeep's ${what}`, value, unit: 'x', target })
  }
  console.log()
}
