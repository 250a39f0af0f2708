import { ABSENT, MS, type Reads } from '../history/events.js'
import { groupBy, type History, inMs, overlap } from './history.js'
import { type Origin, type Overwrite, Register, TTL_ROUNDING } from './register.js'

/** Faults that hand a key to another server. MIGRATE, and replication before Redis 7, restart its TTL's clock. */
const MOVES_KEYS = /reshard|failover|kill-master/

/** Judges P1 to P5 on the reads made through `cache.client`. */
export function checkClientReads(history: History): void {
  const writes = groupBy(history.all('write'), ({ key }) => key)
  const reads = history.all('reads').filter(({ source }) => source === 'client')
  for (const [key, runs] of groupBy(reads, ({ key }) => key)) {
    const register = new Register(writes.get(key) ?? [], history)
    for (const run of runs) {
      const origin = register.originOf(run)
      history.judge('P1', run.count, !origin && breach(run, 'a value that nobody had written there'))
      if (origin === undefined) continue
      const overwrites = register.overwritesOf(origin, run.start).filter((one) => binds(history, one, run))
      checkOwnWrites(history, run, overwrites)
      checkStaleness(history, run, overwrites)
      checkExpiry(history, run, origin)
    }
  }
}

/**
 * Whether the plain client would have seen this write. Around a failover that is known only if the
 * server which took it is the one that the reader was connected to, without a break, from write to read.
 */
function binds(history: History, write: Overwrite, run: Reads): boolean {
  if (!write.inDoubt) return true
  const connection = history
    .all('connected')
    .findLast(({ process, at }) => process === run.process && at <= run.end)
  return connection !== undefined && connection.server === write.server && connection.at < write.start
}

function checkOwnWrites(history: History, run: Reads, overwrites: Overwrite[]): void {
  const seesUnawaited = run.local || history.setting.ordered
  const own = overwrites.find(
    ({ through, end }) => through === run.process && (seesUnawaited || end < run.start),
  )
  history.judge('P2', run.count, own && breach(run, 'a value that it had itself replaced', own))
}

function checkStaleness(history: History, run: Reads, overwrites: Overwrite[]): void {
  const [first] = overwrites.toSorted((one, other) => one.end - other.end)
  const staleness = first ? run.start - first.end : 0
  const found = () => breach(run, `a value replaced ${inMs(staleness)} earlier`, first)
  history.worstStaleness = Math.max(history.worstStaleness, staleness)
  history.judge('P3', run.count, staleness > history.setting.maxStaleMs * MS && found())
  if (run.after) history.judge('P5', run.count, staleness > 0 && found())
}

function checkExpiry(history: History, run: Reads, origin: Origin): void {
  if (origin.ttlMs === undefined) return
  const life = { start: origin.start, end: origin.end + origin.ttlMs * MS + TTL_ROUNDING }
  if (history.all('fault').some((fault) => MOVES_KEYS.test(fault.name) && overlap(fault, life))) return
  const late = run.start - life.end
  history.judge(
    'P4',
    run.count,
    late > 0 && breach(run, `a value that had expired ${inMs(late)} earlier`, origin),
  )
}

/** Judges P5 by its outcome: no two updates under a lock start from the same value. */
export function checkUpdates(history: History): void {
  const held = history
    .all('update')
    .filter(({ start, end, lockMs }) => end - start < lockMs * MS - TTL_ROUNDING)
  const known = held.filter(({ from }) => from !== ABSENT).sort((one, other) => one.end - other.end)
  for (const [first, ...rivals] of groupBy(known, ({ from }) => from).values()) {
    if (first === undefined) continue
    const lost = rivals.find((rival) => {
      // Redis itself forgets a lock, or the first update, in a wipe or a failover.
      const both = { start: Math.min(first.start, rival.start), end: rival.end }
      return !history.inDoubt(both) && !history.all('wipe').some((wipe) => overlap(wipe, both))
    })
    const what = `two updates of ${first.key} under its lock began from one value`
    history.judge('P5', 1 + rivals.length, lost && { at: lost.end, what, evidence: [first, lost] })
  }
}

export function breach(run: Reads, value: string, ...evidence: (object | undefined)[]) {
  const how = `${run.local ? 'locally' : 'after I/O'}${run.after ? `, after a ${run.after},` : ''}`
  return {
    at: run.start,
    what: `process ${run.process} read from ${run.key} ${how} ${value}`,
    evidence: [run, ...evidence.filter((event) => event !== undefined)],
  }
}
