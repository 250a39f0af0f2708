import { sleep } from '@hotkeep/testkit'
import { Dice } from './dice.js'
import { MS, now } from './history/events.js'
import type { Log } from './history/journal.js'
import type { Seat } from './seat.js'
import { SEAT_FAULTS, type SeatFault } from './seat-faults.js'
import type { Stage } from './stages/stage.js'
import { WORKERS } from './worker/plan.js'

/** A full run opens with no fault at all, since P7 can be judged only in calm. */
const CALM_MS = 8000

/** No fault begins after `seconds`; or else, once `reads` are made and every fault has had its turn. */
export type Length = { seconds: number } | { reads: number }

/** A stream of faults, one after another. Several run side by side. */
interface Track {
  names: string[]
  pauseMs: [least: number, most: number]
  /** The process that it strikes, if any, and the fault itself. */
  prepare(name: string, dice: Dice): [process: number | undefined, run: () => Promise<unknown>]
}

/** One track for the servers, and one for each half of the workers: so some worker is always well, and writing. */
export function tracksOf(faults: string[], stage: Stage, seats: Seat[], dice: Dice): Track[] {
  const among = (known: object) => faults.filter((name) => name in known)
  const servers: Track = {
    names: among(stage.faults),
    pauseMs: [1000, 8000],
    prepare: (name, dice) => [undefined, async () => stage.faults[name]?.(dice)],
  }
  const halves = [seats.slice(0, WORKERS / 2), seats.slice(WORKERS / 2)].map((half): Track => {
    const order = dice.shuffle(half)
    return {
      names: among(SEAT_FAULTS),
      pauseMs: [100, 600],
      prepare(name, dice) {
        // A worker mostly keeps the bad luck, so that the other has spells of calm in which P7 applies.
        if (dice.between(0, 3) < 1) order.reverse()
        const seat = order[0] as Seat
        return [seat.process, () => (SEAT_FAULTS[name] as SeatFault)(seat, dice)]
      },
    }
  })
  return [servers, ...halves].filter(({ names }) => names.length > 0)
}

/** Each track deals its faults like a shuffled deck, again and again. */
export async function deal(tracks: Track[], length: Length, seats: Seat[], seeds: Dice, log: Log) {
  if ('reads' in length) await sleep(CALM_MS)
  const began = now()
  const unfinished = new Set(tracks)
  let failed = false
  const isOver = () =>
    failed ||
    ('seconds' in length
      ? now() - began >= length.seconds * 1000 * MS
      : unfinished.size === 0 && seats.reduce((sum, seat) => sum + seat.reads, 0) >= length.reads)

  async function play(track: Track, dice: Dice): Promise<void> {
    for (let deck = dice.shuffle(track.names); ; ) {
      const name = deck.pop() as string
      const [process, run] = track.prepare(name, dice)
      const start = now()
      await run()
      log({ type: 'fault', name, process, start, end: now() })
      if (deck.length === 0) {
        unfinished.delete(track)
        deck = dice.shuffle(track.names)
      }
      // A paused worker answers late, and a killed one never.
      for (const seat of seats) seat.count().catch(() => {})
      const resumeAt = now() + dice.between(...track.pauseMs) * MS
      while (now() < resumeAt && !isOver()) await sleep(50)
      if (isOver()) return
    }
  }

  const outcomes = await Promise.allSettled(
    tracks.map((track) =>
      play(track, new Dice(seeds.seed())).catch((error: unknown) => {
        failed = true
        throw error
      }),
    ),
  )
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
}
