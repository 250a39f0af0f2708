import type { Clock } from './base/clock.js'
import { type Duration, formatDuration } from './base/duration.js'
import type { Events, HotSource } from './base/events.js'
import type { LinkStatus } from './coherence/node-link.js'
import type { Counter } from './hotness/counter.js'
import { type Mode, NO_RULE, type Policy, thresholdOf } from './hotness/policy.js'
import { entryName, isTooLong, keyText, MAX_KEY_BYTES } from './protocol/keys.js'
import type { RuleCounts } from './protocol/rule-counts.js'
import { POLICY_WORDS, type ReasonParts, Reasons } from './reasons.js'

export interface KeyReport {
  /** Without the client's `keyPrefix`. A key that is not UTF-8 has one character for each byte. */
  key: string
  /** Reads per second on this instance, local hits included. */
  rate: number
  /** Reads per second across the fleet, as a detector last said. */
  fleetRate: number | undefined
  /** Why it is hot; undefined if it is not. */
  source: HotSource | undefined
  /** The pattern of the rule that matches it. */
  rule: string | undefined
  /** Whether this instance has a copy that it would serve. */
  held: boolean
  /** Whether it changes too often for a copy to pay. */
  writeHot: boolean
}

export interface Explanation extends KeyReport {
  hot: boolean
  threshold: number
  window: Duration
  /** Why it is held or not, in words. */
  reason: string
}

export interface Stats {
  app: string
  mode: Mode
  /** Whether copies from every node may be served right now. */
  serving: boolean
  /** Why copies cannot be served, or what the server refuses a link. */
  reason: string | undefined
  links: LinkStatus[]
  /** Reads answered from a copy. MGET counts once for each key. */
  localHits: number
  /** Reads that no copy answered. A call of `record` is not one. */
  misses: number
  /** The misses that shared another caller's read, and so sent no command. */
  sharedReads: number
  writes: number
  /** `localHits`, `misses` and `writes` by the rule that matched, for up to 256 patterns. A row outlives its rule. */
  byRule: RuleCounts[]
  hotKeys: number
  /** Keys with copies, and the memory that those take. */
  localEntries: number
  localBytes: number
  fills: number
  /** Key reads that fills sent to Redis beyond one for each miss: a `PTTL` each, and the reads that renew copies. */
  fillReads: number
  /** Fills that an invalidation or a write overtook. */
  voidedFills: number
  /** Invalidations that found a copy or a fill. */
  invalidations: number
  evictions: number
  /** Comparisons of a copy with Redis. */
  audits: number
  /** Copies that the auditor found stale after `maxStale`. Each is a change for which no invalidation came. */
  staleCopies: number
  /**
   * `fences` counts the possible locks that were granted while copies were held. `fenceTimeouts` counts the waits
   * for a fence that ended because the link was silent.
   */
  fences: number
  fenceTimeouts: number
  bigKeys: number
  /** Invalidation messages that could not be read. */
  badMessages: number
  /** `error` events, with or without a listener. */
  errors: number
}

export interface InsightParts extends ReasonParts {
  clock: Clock
  events: Events
  policy: Policy
}

/** Implements `stats`, `explain`, `hotKeys` and `isHot`. Nothing here counts as a read. */
export class Insight {
  readonly #parts: InsightParts
  readonly #reasons: Reasons

  constructor(parts: InsightParts) {
    this.#parts = parts
    this.#reasons = new Reasons(parts)
    parts.hotness.outcomes.explain = (id, reads) => this.#reasons.ofReads(id, reads)
  }

  isHot(id: string): boolean {
    const { hotness, clock } = this.#parts
    hotness.flush()
    return hotness.counter(id)?.source(clock.now()) !== undefined
  }

  hotKeys(): KeyReport[] {
    const { hotness, clock } = this.#parts
    hotness.flush()
    const now = clock.now()
    const highestRate = ({ rate, fleetRate = 0 }: KeyReport) => Math.max(rate, fleetRate)
    return [...hotness.counters()]
      .filter((counter) => counter.source(now))
      .map((counter) => this.#report(counter.id, counter, now))
      .sort((one, other) => highestRate(other) - highestRate(one))
  }

  explain(id: string): Explanation {
    const { hotness, policy, clock } = this.#parts
    hotness.flush()
    const report = this.#report(id, hotness.counter(id), clock.now())
    const rule = policy.ruleFor(id)
    return {
      ...report,
      hot: report.source !== undefined,
      threshold: thresholdOf(rule),
      window: formatDuration(rule.windowMs),
      reason: this.#reason(id, report.held),
    }
  }

  stats(): Stats {
    const { app, events, policy, hotness, tier, coherence } = this.#parts
    hotness.flush()
    const links = coherence.links.status()
    const problem = policy.mode === 'off' ? POLICY_WORDS.off : coherence.links.problem()
    return {
      app,
      mode: policy.mode,
      serving: problem === undefined && hotness.eligibility.isServing,
      reason:
        problem ??
        (hotness.eligibility.isServing ? links.find(({ reason }) => reason)?.reason : POLICY_WORDS.observing),
      links,
      ...hotness.totals,
      byRule: hotness.byRule.list(),
      localEntries: tier.size,
      localBytes: tier.bytes,
      ...tier.totals,
      fillReads: tier.fillReads,
      ...coherence.filler.totals,
      ...coherence.refusals.totals,
      ...coherence.auditor.totals,
      ...coherence.fence.totals,
      ...coherence.broadcasts.totals,
      errors: events.errors,
    }
  }

  #report(id: string, counter: Counter | undefined, now: number): KeyReport {
    const { policy, tier } = this.#parts
    const rule = counter?.rule ?? policy.ruleFor(id)
    return {
      key: keyText(id),
      rate: counter?.rate(now) ?? 0,
      fleetRate: counter?.fleetRate,
      source: counter?.source(now),
      rule: rule === NO_RULE ? undefined : rule.match,
      held:
        tier
          .peek(id)
          ?.all()
          .some(([, held]) => tier.isAlive(held)) ?? false,
      writeHot: now < (counter?.writeHotUntil ?? 0),
    }
  }

  #reason(id: string, held: boolean): string {
    const { app, tier } = this.#parts
    const bypass = this.#reasons.bypassOf(id)
    if (held) return bypass ? `it is held, but ${bypass}` : 'it is held'
    if (isTooLong(id)) return `its name is over ${MAX_KEY_BYTES} bytes, so it is not counted`
    if (this.#reasons.isFillingEntry(id)) return 'a copy of its entry is being filled'
    const ruled = this.#reasons.ofPolicy(id)
    if (ruled) return ruled.words
    if (tier.writes.has(id) || tier.writes.has(entryName(app, id))) return 'a write to it is pending'
    return this.#reasons.ofReading(id)?.words ?? 'its next read will fill a copy'
  }
}
