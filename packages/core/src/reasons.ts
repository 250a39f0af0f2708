import type { Coherence } from './coherence/coherence.js'
import type { RecentReads } from './hotness/counter.js'
import type { PolicyObstacle } from './hotness/eligibility.js'
import type { Hotness } from './hotness/hotness.js'
import type { LocalTier } from './local/tier.js'
import { entryName } from './protocol/keys.js'
import type { Reason } from './protocol/obstacles.js'

export interface ReasonParts {
  app: string
  hotness: Hotness
  tier: LocalTier
  coherence: Coherence
  /** The reason why `cache.client` bypasses all copies at present, or undefined if it does not. */
  clientObstacle(): string | undefined
}

export const POLICY_WORDS: Record<PolicyObstacle, string> = {
  observing: "the cache is in 'observe' mode",
  off: "the cache is in 'off' mode",
  'no rule': 'no rule matches it, so cache.client will not hold it; an entry needs no rule, only more reads',
  'local: false': 'its rule says local: false',
  banned: 'an operator has banned it',
  'not hot': 'it is not hot',
  'write-hot': 'it is write-hot: it changes about as often as it is read',
}

const NOT_REPAID = 'copies have not been repaying their fills, so only keys that are read often get one'
const FILLING =
  "an instance's first read of it, and its first after each change, goes to Redis to fill a copy"

/** Works out why a key's reads reach Redis, for both `explain()` and the reports to detectors. */
export class Reasons {
  readonly #parts: ReasonParts

  constructor(parts: ReasonParts) {
    this.#parts = parts
  }

  /** The reason, if any, that comes from the rules, the mode or the key's counts. */
  ofPolicy(id: string): Reason | undefined {
    const obstacle = this.#parts.hotness.eligibility.obstacle(id, this.#kindOf(id))
    return obstacle && { obstacle, words: POLICY_WORDS[obstacle] }
  }

  /** The reason, if any, why a key that the rules allow gets no copy, or why its last read could not use one. */
  ofReading(id: string): Reason | undefined {
    const { coherence, tier } = this.#parts
    const [problem, bypass] = [coherence.links.problem(), this.bypassOf(id)]
    if (problem) return { obstacle: 'not serving', words: problem }
    if (bypass) return { obstacle: 'bypassed', words: bypass }
    const isWaiting = !tier.admission.isOpen && tier.peek(id) === undefined
    return (
      coherence.refusals.latest(id) ?? (isWaiting ? { obstacle: 'not repaid', words: NOT_REPAID } : undefined)
    )
  }

  /** The reason, if any, why the client's state or the kind of command made the key's last read bypass the copies. */
  bypassOf(id: string): string | undefined {
    const { hotness, clientObstacle } = this.#parts
    if (this.#kindOf(id) === 'entry') return undefined
    const lastMiss = hotness.counter(id)?.lastMiss ?? 'client'
    return clientObstacle() ?? (lastMiss === 'client' ? undefined : lastMiss)
  }

  /** The reason to report to detectors for those of these reads that reached Redis. */
  ofReads(id: string, { client, entry, absorbed, changes }: RecentReads): Reason {
    const reason = this.ofPolicy(id) ?? this.ofReading(id)
    // Redis's own error may quote the key.
    if (reason?.obstacle === 'refused') return { ...reason, words: reason.words.replace(/ \(.*/s, '') }
    if (reason && reason.obstacle !== 'not repaid') return reason
    // The write-hot mark expires now and then to be tested again, so frequent changes with few hits count as
    // write-hot too.
    if (changes > 0 && absorbed * 2 < client + entry)
      return { obstacle: 'write-hot', words: POLICY_WORDS['write-hot'] }
    return reason ?? { obstacle: 'filling', words: FILLING }
  }

  /** Whether a read that is to become the copy of the key's entry is in flight, as it is just after a load. */
  isFillingEntry(id: string): boolean {
    const { app, tier } = this.#parts
    return tier.fills.of(entryName(app, id)).some(({ isVoid }) => !isVoid)
  }

  #kindOf(id: string): 'entry' | 'client' {
    const { hotness, tier } = this.#parts
    return hotness.counter(id)?.lastMiss === 'entry' || tier.peek(id)?.kind === 'entry' ? 'entry' : 'client'
  }
}
