import { LRUCache } from 'lru-cache'
import { CLOCK_LAG_MS, type Clock } from '../base/clock.js'
import type { Hotness } from '../hotness/hotness.js'
import type { Load, Outcome } from './load.js'

const MAX_BYTES = 16 << 20
const OVERHEAD_BYTES = 256

interface Unclaimed {
  load: Load
  /** Until when its result counts as current: `maxStale` from the loader's start. */
  until: number
  /** The most changes to tags that it survives. */
  tagChanges: number
}

/**
 * Stands in for claims while Redis cannot give them (P8): one load for each key in this instance, and
 * for a key that may be held, one result reused for `maxStale`. Only what reaches this instance can invalidate them.
 */
export class Fallback {
  readonly #clock: Clock
  readonly #hotness: Hotness
  readonly #maxStaleMs: number
  readonly #running = new Map<string, Unclaimed>()
  readonly #results = new LRUCache<string, { payload: Buffer; until: number; tagChanges: number }>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ payload }, name) => OVERHEAD_BYTES + 2 * name.length + payload.length,
  })

  #tagChanges = 0

  constructor(clock: Clock, hotness: Hotness, maxStaleMs: number) {
    this.#clock = clock
    this.#hotness = hotness
    this.#maxStaleMs = maxStaleMs
  }

  /** The outcome of an earlier load, if one will do. Otherwise `load` has to run, and is noted as running. */
  share(load: Load): Outcome | Promise<Outcome> {
    const now = this.#clock.now()
    const result = this.#results.get(load.name)
    if (result && now < result.until && this.#tagChanges <= result.tagChanges) return result.payload
    const running = this.#running.get(load.name)
    if (!running || this.#tagChanges > running.tagChanges) {
      const tagChanges = load.versions.length > 0 ? this.#tagChanges : Number.POSITIVE_INFINITY
      this.#running.set(load.name, { load, until: Number.POSITIVE_INFINITY, tagChanges })
      return undefined
    }
    running.load.flight.attend()
    // A load that began too long ago is waited out, not joined: the database still sees one at a time.
    return now < running.until ? running.load.outcome : running.load.outcome.then(() => undefined)
  }

  begin(load: Load): void {
    const running = this.#running.get(load.name)
    if (running?.load === load) running.until = this.#clock.now() + this.#maxStaleMs - CLOCK_LAG_MS
  }

  /** `ttlMs` bounds the reuse of `payload`, if there is one. */
  end(load: Load, payload?: Buffer, ttlMs = 0): void {
    const running = this.#running.get(load.name)
    if (running?.load !== load) return
    this.#running.delete(load.name)
    if (!payload || !this.#hotness.demand(load.key, 'entry')) return
    const until = Math.min(running.until, this.#clock.now() + ttlMs)
    this.#results.set(load.name, { payload, until, tagChanges: running.tagChanges })
  }

  forget(name: string): void {
    if (this.#running.size > 0) this.#running.delete(name)
    if (this.#results.size > 0) this.#results.delete(name)
  }

  /** With no versions to compare, a change to any tag or family ends all that depends on one. */
  forgetTagged(): void {
    this.#tagChanges++
  }

  forgetAll(): void {
    this.#running.clear()
    this.#results.clear()
  }
}
