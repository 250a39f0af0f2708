import type { ParsedRule } from '../protocol/rules.js'
import { LOWEST_BAR, MEMORY_MS } from './admission.js'
import type { Counter } from './counter.js'
import type { CounterTable } from './counter-table.js'
import { NO_RULE, thresholdOf } from './policy.js'
import { SKETCH_DEPTH, Sketch } from './sketch.js'
import type { Way } from './ways.js'

/** Picks, from the keys that have no exact counter, those that are read often enough to get one. */
export class Sieve {
  readonly #sketch: Sketch
  readonly #table: CounterTable

  constructor(table: CounterTable, seed: number) {
    this.#table = table
    this.#sketch = new Sketch(seed)
  }

  /** Notes one read. A counter that is returned is new in the table, and has only the reads before this one. */
  sift(id: string, rule: ParsedRule, way: Way, now: number): Counter | undefined {
    const canBeHeld = rule.local && (way === 'entry' || (way === 'client' && rule !== NO_RULE))
    const mayPay = canBeHeld && rule.threshold === undefined
    const reads = this.#sketch.add(id, now, mayPay ? Math.max(rule.windowMs, MEMORY_MS) : rule.windowMs)
    if (reads < (mayPay ? LOWEST_BAR : Math.min(thresholdOf(rule), SKETCH_DEPTH))) return undefined
    const spanMs = this.#sketch.age(reads - 1)
    // At under a tenth of the pace that its threshold asks for, a key would only take a counter's place.
    if (!mayPay && spanMs * thresholdOf(rule) > 10 * (reads - 1) * rule.windowMs) return undefined
    if (!this.#table.makeRoom((reads * 1000) / (spanMs + 1), now)) return undefined
    // A property name is a flat string of its own; `id` may be a slice that keeps a large text alive.
    const own = Object.keys({ [id]: 0, __proto__: null })[0] as string
    const counter = this.#table.add(own, rule)
    for (let back = reads - 1; back > 0; back--)
      counter.addReads(Math.max(now - this.#sketch.age(back), 0), 1)
    return counter
  }
}
