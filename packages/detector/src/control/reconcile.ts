import { createHash } from 'node:crypto'
import { LIMITS } from '../base/limits.js'
import type { ControlState } from './schema.js'

export function fingerprint(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16)
}

/**
 * The state that two copies agree on, which is normally just the later one.
 *
 * Copies can fork: Redis is emptied, and a replica that has missed edits takes one before any other has
 * restored them. The longer history then stays in force, and the other's edits join the audit log,
 * marked as lost, so that none vanishes silently.
 */
export function reconcile(a: ControlState, b: ControlState): ControlState {
  const aWins = a.revision === b.revision ? a.id >= b.id : a.revision > b.revision
  const [winner, loser] = aWins ? [a, b] : [b, a]
  const known = new Set(winner.audit.map(({ id }) => id))
  const trimmedUpTo = winner.audit.length < LIMITS.auditEntries ? 0 : (winner.audit[0]?.revision ?? 0)
  const lost = loser.audit.filter(({ id, revision }) => !known.has(id) && revision > trimmedUpTo)
  if (lost.length === 0) return winner
  const revision = winner.revision + 1
  return {
    ...winner,
    revision,
    id: fingerprint(winner.id + loser.id),
    // An editor who saw the other copy has seen none of this one.
    changedAt: { rules: revision, pins: revision, bans: revision, mode: revision },
    audit: [...winner.audit, ...lost.map((entry) => ({ ...entry, lost: true as const }))].slice(
      -LIMITS.auditEntries,
    ),
  }
}
