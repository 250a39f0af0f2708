import { sleep } from '@hotkeep/testkit'
import { check, type Verdict } from './checker/check.js'
import { resetDatabase } from './database.js'
import { Dice } from './dice.js'
import { now } from './history/events.js'
import { openJournal, readJournals } from './history/journal.js'
import { type Guard, withoutGuard } from './sabotage.js'
import { deal, type Length, tracksOf } from './schedule.js'
import { Seat } from './seat.js'
import { SEAT_FAULTS } from './seat-faults.js'
import { cluster } from './stages/cluster.js'
import { sentinel } from './stages/sentinel.js'
import { standalone } from './stages/standalone.js'
import { MAX_LOADS, MAX_STALE_MS, WORKERS } from './worker/plan.js'

export const TOPOLOGIES = { standalone, sentinel, cluster }
/** In a mixed fleet, half of the workers use each kind of invalidation. */
export const MODES = ['tracking', 'broadcast', 'mixed'] as const
export const FAULTS = [
  ...Object.keys(SEAT_FAULTS),
  'pause-server',
  'flush',
  'kill-master',
  'failover',
  'reshard',
]

export interface Scenario {
  topology: keyof typeof TOPOLOGIES
  mode: (typeof MODES)[number]
  seed: number
  length: Length
  faults: string[]
  without: Guard | undefined
  /** An empty folder for the history. */
  folder: string
  databaseUrl: string
}

export async function runScenario(scenario: Scenario): Promise<Verdict> {
  const { topology, mode, folder, databaseUrl, without } = scenario
  const dice = new Dice(scenario.seed)
  const log = openJournal(folder, 'conductor')
  const limits = { maxStaleMs: MAX_STALE_MS, maxLoads: MAX_LOADS }
  log({ type: 'setting', format: 1, start: now(), ...limits, ordered: topology !== 'cluster' })

  await resetDatabase(databaseUrl)
  const stage = await TOPOLOGIES[topology](log)
  const seats: Seat[] = []
  const fencing = dice.pick([true, false]) ? [1, 2] : [0, 1]
  try {
    for (let seat = 0; seat < WORKERS; seat++) {
      const invalidation = mode === 'mixed' ? MODES[(seat % 2) as 0 | 1] : mode
      const plan = {
        seat,
        seed: dice.seed(),
        folder,
        invalidation,
        fences: fencing.includes(seat),
        databaseUrl,
      }
      seats.push(await Seat.start(plan, stage, without ? withoutGuard(without) : [], log))
    }
    await Promise.all(seats.map((seat) => seat.untilServing()))
    await Promise.all(seats.map((seat) => seat.setWriting(true)))
    await deal(tracksOf(scenario.faults, stage, seats, dice), scenario.length, seats, dice, log)
    await Promise.all(seats.map((seat) => seat.setWriting(false)))
    // Whatever is still stale after this is stale for too long.
    await sleep(1.2 * MAX_STALE_MS)
    await Promise.all(seats.map((seat) => seat.untilServing().then(() => seat.count())))
  } finally {
    await Promise.all(seats.map((seat) => seat.stop()))
    await stage.stop()
  }
  return check(readJournals(folder))
}
