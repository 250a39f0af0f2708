import type { Duration, Rule } from 'hotkeep/protocol'

/** Patterns that are tallied. A trace with more has no structure that rules could use. */
const MAX_PATTERNS = 2000
const MAX_SUGGESTIONS = 20
/** A rule must answer this share of all reads, or keep this share of all accesses from being held. */
const MIN_SHARE = 0.01

export interface Tally {
  reads: number
  writes: number
  localReads: number
}

export interface Suggestion extends Tally {
  rule: Rule
}

/** Tallies by pattern. When it is full, the half that was used least makes room. */
export class Patterns {
  readonly #tallies = new Map<string, Tally>()

  of(pattern: string): Tally {
    let tally = this.#tallies.get(pattern)
    if (tally) return tally
    if (this.#tallies.size >= MAX_PATTERNS)
      keepBetterHalf(this.#tallies, ({ reads, writes }) => reads + writes)
    tally = { reads: 0, writes: 0, localReads: 0 }
    this.#tallies.set(pattern, tally)
    return tally
  }

  /** The patterns worth holding, and with them those that change too often to be. */
  suggest(all: Omit<Tally, 'localReads'>, window: Duration | undefined): Suggestion[] {
    const ranked = [...this.#tallies].sort(([, one], [, other]) => other.localReads - one.localReads)
    const held = ranked.filter(([, { localReads }]) => localReads > 0 && localReads >= all.reads * MIN_SHARE)
    const churning = ranked.filter(
      (each) =>
        !held.includes(each) &&
        each[1].writes >= Math.max(each[1].reads / 3, (all.reads + all.writes) * MIN_SHARE),
    )
    if (held.length === 0) return []
    const fixedLength = ({ rule }: Suggestion) => rule.match.replaceAll('*', '').length
    return [
      ...held
        .slice(0, MAX_SUGGESTIONS)
        .map(([match, tally]) => ({ rule: { match, ...(window && { window }) }, ...tally })),
      ...churning
        .slice(0, MAX_SUGGESTIONS)
        .map(([match, tally]) => ({ rule: { match, local: false }, ...tally })),
      // The first match wins, so the narrower pattern goes first.
    ].sort((one, other) => fixedLength(other) - fixedLength(one))
  }
}

export function keepBetterHalf<Row>(rows: Map<string, Row>, worth: (row: Row) => number): void {
  const ranked = [...rows].sort(([, one], [, other]) => worth(other) - worth(one))
  for (const [name] of ranked.slice(rows.size >> 1)) rows.delete(name)
}
