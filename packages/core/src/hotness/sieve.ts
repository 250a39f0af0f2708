import { ownString } from '../base/own-string.js'
import type { ParsedRule } from '../protocol/rules.js'
import type { Counter } from './counter.js'
import type { CounterTable } from './counter-table.js'
import { thresholdOf } from './policy.js'
import { SKETCH_DEPTH, Sketch } from './sketch.js'

/** Picks, from the keys that have no exact counter, those that are read often enough to get one. */
export class Sieve {
  readonly #sketch: Sketch
  readonly #table: CounterTable

  constructor(table: CounterTable, seed: number) {
    this.#table = table
    this.#sketch = new Sketch(seed)
  }

  /** Notes `added` reads. A counter that is returned is new in the table, and has only the reads before these. */
  sift(id: string, rule: ParsedRule, added: number, now: number): Counter | undefined {
    const noted = Math.min(added, SKETCH_DEPTH)
    let reads = 0
    for (let read = 0; read < noted; read++) reads = this.#sketch.add(id, now, rule.windowMs)
    if (reads < Math.min(thresholdOf(rule), SKETCH_DEPTH)) return undefined
    const spanMs = this.#sketch.age(reads - 1)
    // At under a tenth of the pace that its threshold asks for, a key would only take a counter's place.
    if (spanMs * thresholdOf(rule) > 10 * (reads - 1) * rule.windowMs) return undefined
    // Reads that are reported together may be a whole window's.
    const rate = added > 1 ? (added * 1000) / rule.windowMs : (reads * 1000) / (spanMs + 1)
    if (!this.#table.makeRoom(rate, now)) return undefined
    const counter = this.#table.add(ownString(id), rule)
    for (let back = reads - 1; back >= noted; back--)
      counter.addReads(Math.max(now - this.#sketch.age(back), 0), 1)
    return counter
  }
}
