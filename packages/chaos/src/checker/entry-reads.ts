import { ABSENT, type Change, type Load, MS, type Reads, type Span } from '../history/events.js'
import { breach } from './client-reads.js'
import { byStart, firstIndex, groupBy, type History, inMs, overlap } from './history.js'

/** How long `confirm` goes on waiting for a process that Redis no longer hears from. */
const REMEMBERED = 60_000 * MS

/** How long others may take to invalidate for a killed writer. With `maxStale`, this makes the promised 5 s. */
const TAKE_OVER = 4000 * MS

/** A change, with the time at which Redis had acknowledged it. */
type AcknowledgedChange = Change & Span

/** Judges the values that `getOrLoad` and `getOrLoadMany` gave against the database's versions. */
export function checkEntryReads(history: History): void {
  const changes = groupBy(history.all('change'), ({ key }) => key)
  const origins = new Map([...history.all('load'), ...history.all('change')].map((one) => [one.id, one]))
  const reads = history.all('reads').filter(({ source }) => source === 'entry')
  for (const [key, runs] of groupBy(reads, ({ key }) => key)) {
    // One process at a time changes a row, so this is in the order of versions too.
    const told = (changes.get(key) ?? []).sort(byStart).flatMap((change) => {
      const one = { ...change, end: acknowledgedAt(history, change) }
      return one.end === Number.POSITIVE_INFINITY || history.inDoubt(one) ? [] : [one]
    })
    for (const run of runs) {
      const origin = run.value === ABSENT ? undefined : origins.get(run.value)
      history.judge(
        'P1',
        run.count,
        origin?.key !== key && breach(run, 'a value that was never loaded for it'),
      )
      // The last writer wins, and a `set` with no acknowledgement may arrive at any time.
      if (origin?.key !== key || (origin.type === 'change' && !history.ackOf(origin.id))) continue
      const newer = told.slice(
        firstIndex(told, ({ version }) => version > origin.version),
        firstIndex(told, ({ end }) => end >= run.start),
      )
      // A reader that was cut off from Redis may not yet have found the killed writer's pending invalidation.
      const isExcused = ({ how }: AcknowledgedChange) =>
        how === 'killed' && history.mayBeCutOff(run.process, run)
      checkRun(
        history,
        run,
        origin,
        newer.filter((change) => !isExcused(change)),
      )
    }
  }
}

/** When hotkeep had been told of a change; infinite if it may never have been. */
function acknowledgedAt(history: History, change: Change): number {
  const end = history.ackOf(change.id)?.end ?? Number.POSITIVE_INFINITY
  if (change.how !== 'killed' || end === Number.POSITIVE_INFINITY) return end
  const faults = history.all('fault')
  const kill = faults.find(({ name, process }) => name === 'kill' && process === change.process)
  const span = { start: change.start, end: (kill?.end ?? Number.POSITIVE_INFINITY) + TAKE_OVER }
  // A fault of the servers may lose the record of the pending invalidation.
  const isLost = faults.some((fault) => fault.process === undefined && overlap(fault, span))
  return isLost ? Number.POSITIVE_INFINITY : span.end
}

/** `newer` are the later versions that hotkeep had been told of when the reads began. */
function checkRun(history: History, run: Reads, origin: Load | Change, newer: AcknowledgedChange[]): void {
  const old = (change: AcknowledgedChange | undefined, by: string) =>
    change &&
    breach(run, `a version replaced ${inMs(run.start - change.end)} earlier by ${by}`, origin, change)
  const staleness = newer[0] ? run.start - newer[0].end : 0
  history.worstStaleness = Math.max(history.worstStaleness, staleness)
  history.judge('P3', run.count, staleness > history.setting.maxStaleMs * MS && old(newer[0], 'a write'))
  const own = newer.find(({ process }) => process === run.process)
  history.judge('P2', run.count, old(own, 'its own write'))
  const confirmed = newer.find(({ how }) => how === 'confirm')
  if (!confirmed || !mayBeUnknown(history, run, origin, confirmed)) {
    history.judge('confirm', run.count, old(confirmed, 'a confirmed invalidation'))
  }

  if (origin.type !== 'load') return
  // A process that cannot reach Redis cannot hear of an invalidation either. P3 bounds what it reuses.
  if (
    origin.process === run.process &&
    history.mayBeCutOff(run.process, { start: origin.asked, end: run.end })
  )
    return
  const overtaking = newer.find(({ end }) => end < origin.end)
  history.judge('P6', run.count, old(overtaking, 'an invalidation that overtook its load'))
}

/**
 * The limit of `confirm`: a process that is cut off reuses its own loads, and nobody can wait for one
 * that Redis has no record of. A local read of another's value shows that it had been in touch lately.
 */
function mayBeUnknown(
  history: History,
  run: Reads,
  origin: Load | Change,
  change: AcknowledgedChange,
): boolean {
  if (origin.type !== 'load' || origin.process !== run.process) return false
  if (!history.mayBeCutOff(run.process, { start: origin.asked, end: run.end })) return false
  const forgotten = history
    .all('fault')
    .filter(
      ({ process, name, start }) => process === undefined && name !== 'pause-server' && start < change.end,
    )
    .reduce((latest, { end }) => Math.max(latest, end), change.end - REMEMBERED)
  const since = forgotten + history.setting.maxStaleMs * MS
  const ownLoads = new Set(
    history.all('load').flatMap(({ process, id }) => (process === run.process ? [id] : [])),
  )
  return !history
    .all('reads')
    .filter(({ process, key, local }) => process === run.process && key === run.key && local)
    .some(({ start, value }) => start > since && start < change.start && !ownLoads.has(value))
}

/** Judges P7: with Redis in reach, an entry is loaded again only after something has removed it. */
export function checkLoads(history: History): void {
  const changes = groupBy(history.all('change'), ({ key }) => key)
  for (const [key, loads] of groupBy(history.all('load'), ({ key }) => key)) {
    const removals: Span[] = (changes.get(key) ?? []).map(({ id, start, process }) => ({
      start,
      // An invalidation that failed is tried again, for as long as its process is cut off.
      end: history.ackOf(id)?.end ?? history.recoveredAt(process, start),
    }))
    for (const [at, second] of loads.sort(byStart).entries()) {
      const first = loads[at - 1]
      if (first === undefined || second.mayRepeat) continue
      const between = { start: Math.min(first.asked, second.asked), end: second.start }
      if ([first, second].some(({ process }) => history.mayBeCutOff(process, between))) continue
      const what = `${key} was loaded twice with no invalidation in between`
      const isNeedless = !removals.some((removal) => overlap(removal, between))
      const errors = history.all('error').filter(({ at }) => at >= between.start && at <= second.end)
      history.judge('P7', 1, isNeedless && { at: second.start, what, evidence: [first, second, ...errors] })
    }
  }
}
