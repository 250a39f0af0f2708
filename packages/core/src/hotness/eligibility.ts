import type { Clock } from '../base/clock.js'
import { isTooLong } from '../protocol/keys.js'
import type { ParsedRule } from '../protocol/rules.js'
import type { Counter } from './counter.js'
import type { CounterTable } from './counter-table.js'
import { NO_RULE, type Policy } from './policy.js'

/** What a copy is of: a `getOrLoad` entry, or a reply to `cache.client`. */
export type CopyKind = 'entry' | 'client'

export type PolicyObstacle =
  'observing' | 'off' | 'no rule' | 'local: false' | 'banned' | 'not hot' | 'write-hot'

/**
 * A key's priority for admission. 'required' skips admission: the key is pinned, or has reached its rule's explicit
 * threshold on this instance. 'hot' has reached the default threshold. 'popular' is hot only across the fleet, so
 * this instance may hardly read it.
 */
export type Demand = 'cold' | 'popular' | 'hot' | 'required'

/** Decides from a key's rule and its counter whether it may have a copy. It changes nothing. */
export class Eligibility {
  readonly #policy: Policy
  readonly #table: CounterTable
  readonly #clock: Clock

  constructor(policy: Policy, table: CounterTable, clock: Clock) {
    this.#policy = policy
    this.#table = table
    this.#clock = clock
  }

  get isServing(): boolean {
    return this.#policy.mode === 'serve'
  }

  get hasThresholds(): boolean {
    return this.#policy.hasThresholds
  }

  lagOf(id: string): number {
    return this.#policy.lagOf(id)
  }

  /** Whether the rules let this key's reads be answered here at all, by a copy or by another caller's read. */
  mayShare(id: string, kind: CopyKind): boolean {
    return (
      this.isServing && this.#ruleObstacle(id, this.#policy.ruleFor(id), kind) === undefined && !isTooLong(id)
    )
  }

  /** Whether a copy that the key has may stay. */
  mayKeep(id: string, kind: CopyKind): boolean {
    const obstacle = this.obstacle(id, kind)
    return obstacle === undefined || (obstacle === 'write-hot' && this.isServing)
  }

  /** Undefined if the key may not get a copy now. */
  demand(id: string, kind: CopyKind): Demand | undefined {
    const counter = this.#table.get(id)
    const rule = counter?.rule ?? this.#policy.ruleFor(id)
    if (isTooLong(id) || this.#obstacle(id, rule, counter, kind)) return undefined
    if (!counter?.hot) return 'cold'
    const source = counter.source(this.#clock.now())
    if (source === 'pin') return 'required'
    if (source !== 'local') return 'popular'
    return rule.threshold === undefined ? 'hot' : 'required'
  }

  /** What keeps a key from being held, if anything. */
  obstacle(id: string, kind: CopyKind): PolicyObstacle | undefined {
    const counter = this.#table.get(id)
    return this.#obstacle(id, counter?.rule ?? this.#policy.ruleFor(id), counter, kind)
  }

  #ruleObstacle(id: string, rule: ParsedRule, kind: CopyKind): PolicyObstacle | undefined {
    if (!rule.local) return 'local: false'
    if (rule === NO_RULE && kind === 'client') return 'no rule'
    return this.#policy.isBanned(id) ? 'banned' : undefined
  }

  #obstacle(
    id: string,
    rule: ParsedRule,
    counter: Counter | undefined,
    kind: CopyKind,
  ): PolicyObstacle | undefined {
    if (this.#policy.mode === 'off') return 'off'
    const ruleObstacle = this.#ruleObstacle(id, rule, kind)
    if (ruleObstacle) return ruleObstacle
    if (rule.threshold !== undefined && !counter?.hot) return 'not hot'
    if (counter && this.#clock.now() < counter.writeHotUntil) return 'write-hot'
    return this.isServing ? undefined : 'observing'
  }
}
