import { mayHaveCopies } from '../protocol/keys.js'
import type { Job } from './job.js'
import type { Load } from './load.js'
import type { Parts } from './parts.js'

/** How often a waiter looks again while no link could wake it. */
const POLL_MS = 50

/** Ends the loads that the job's Bloom filter rules out, and returns the rest. */
export async function screen(parts: Parts, loads: Load[], job: Job): Promise<Load[]> {
  const asked = loads.filter((load) => !load.trouble && !load.keepsValue)
  if (!job.screen || asked.length === 0) return loads
  const outcome = { ruledOutBy: job.screen, at: ++parts.loads.moment }
  const mayExist = await job.screen.filter.mightHave(asked.map(({ key }) => outcome.ruledOutBy.idOf(key)))
  const absent = new Set(asked.filter((_, index) => !mayExist[index]))
  for (const load of absent) parts.loads.settle(load, outcome)
  parts.totals.bloomRejections += absent.size
  return loads.filter((load) => !absent.has(load))
}

/** Notes each load's versions. They are read before the loader runs, so a later change kills its result. */
export async function stamp(
  { claims, prefix, unconfirmed }: Parts,
  loads: Pick<Load, 'versions' | 'stamps' | 'trouble'>[],
  job: Pick<Job, 'settings'>,
): Promise<void> {
  const names = new Set<string>()
  for (const { versions, trouble } of loads) if (!trouble) for (const id of versions) names.add(prefix + id)
  if (names.size === 0) return
  const current = await claims.versions([...names], job.settings)
  for (const load of loads) {
    if (load.trouble) continue
    load.stamps = load.versions.map((id) => {
      const version = current.get(prefix + id)
      if (version instanceof Error) load.trouble = version
      else if (unconfirmed.has(prefix + id)) load.trouble = new Error("a tag's invalidation is unconfirmed")
      return [id, String(version)]
    })
  }
}

/**
 * Asks Redis for the claims, and returns the loads that this instance has to run: those with a claim,
 * and those that Redis failed. The others are settled, or left waiting for another holder.
 */
export async function contest(parts: Parts, token: string, loads: Load[], waits: boolean): Promise<Load[]> {
  const lost = new Set<Load>()
  const waiting: Load[] = []
  let waitMs = Number.POSITIVE_INFINITY
  const asking = loads.filter((load) => !load.trouble)
  // Asked before the claim is sent: a link that comes up later could have missed the wake-up.
  const canBeWoken = asking.every(
    ({ name }) => mayHaveCopies(name) && parts.coherence.links.of(name)?.isServing,
  )
  await parts.claims.claim(token, asking, waits, (load, reply) => {
    if (reply === 'granted') load.holder = token
    else if (reply instanceof Error) load.trouble = reply
    else {
      lost.add(load)
      if (reply === 'changed' || !waits) return parts.loads.settle(load, undefined)
      waiting.push(load)
      waitMs = Math.min(waitMs, reply.leftMs + 1)
      parts.loads.wait(load, reply.holder)
    }
  })
  if (waiting.length > 0) {
    const lookAgain = () => {
      for (const load of waiting) parts.loads.settle(load, undefined)
    }
    const timer = setTimeout(lookAgain, canBeWoken ? waitMs : Math.min(waitMs, POLL_MS))
    void Promise.all(waiting.map(({ outcome }) => outcome)).then(() => clearTimeout(timer))
  }
  return loads.filter((load) => !lost.has(load))
}
