import { LRUCache } from 'lru-cache'
import { CLOCK_LAG_MS, type Clock } from '../../base/clock.js'
import type { Hotness } from '../../hotness/hotness.js'
import type { Load, Outcome } from './load.js'

const MAX_BYTES = 16 << 20
const OVERHEAD_BYTES = 256

/** Says for how long the result of an unclaimed load may be given to new callers. */
interface Validity {
  /** The deadline, which is `maxStale` after the loader was called. */
  until: number
  /** The values of `#tagChanges` and `#claims` when the loader was called. A later rise ends the validity. */
  tagChanges: number
  claims: number
  isTagged: boolean
}

/**
 * Protects the database while Redis cannot grant claims (P8). This instance runs one load at a time for each
 * key, and reuses the result for `maxStale` if the key is hot. Only invalidations that reach this instance
 * can end a result earlier.
 */
export class Fallback {
  readonly #clock: Clock
  readonly #hotness: Pick<Hotness, 'eligibility'>
  readonly #maxStaleMs: number
  readonly #running = new Map<string, Validity & { load: Load }>()
  readonly #results = new LRUCache<string, Validity & { payload: Buffer }>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ payload }, name) => OVERHEAD_BYTES + 2 * name.length + payload.length,
  })
  /** The running loads whose loaders have been called, as opposed to those that are queued. */
  readonly #begun = new Set<Validity>()
  #tagChanges = 0
  #claims = 0

  constructor(clock: Clock, hotness: Pick<Hotness, 'eligibility'>, maxStaleMs: number) {
    this.#clock = clock
    this.#hotness = hotness
    this.#maxStaleMs = maxStaleMs
  }

  /** The outcome of an earlier load, if one will do. Otherwise `load` has to run, and is noted as running. */
  share(load: Load, arrivedAt: number): Outcome | Promise<Outcome> {
    const result = this.#results.get(load.name)
    if (result && this.#isCurrent(result)) {
      this.#capRunningLoaders(result)
      return { payload: result.payload, until: Number.POSITIVE_INFINITY }
    }
    const running = this.#running.get(load.name)
    if (!running || this.#missesTagChange(running)) {
      if (running) this.#begun.delete(running)
      this.#running.set(load.name, { load, ...this.#validity(Number.POSITIVE_INFINITY, load) })
      return undefined
    }
    running.load.batch.addCaller(arrivedAt)
    // A load that began too long ago is not shared. The caller waits for its end and then tries again, so the
    // database still sees one load at a time.
    return this.#isCurrent(running) ? running.load.outcome : running.load.outcome.then(() => undefined)
  }

  begin(load: Load): void {
    const running = this.#running.get(load.name)
    if (running?.load !== load) return
    Object.assign(running, this.#validity(this.#clock.now() + this.#maxStaleMs - CLOCK_LAG_MS, load))
    this.#begun.add(running)
  }

  /** `result` is reused for `freshMs` at most. */
  end(load: Load, result?: { payload: Buffer; freshMs: number; isTagged: boolean }): void {
    const running = this.#running.get(load.name)
    if (running?.load !== load) return
    this.#running.delete(load.name)
    this.#begun.delete(running)
    if (result) this.#capRunningLoaders(running)
    if (!result || !this.#hotness.eligibility.demand(load.lookup.key, 'entry')) return
    const { tagChanges, claims } = running
    const until = Math.min(running.until, this.#clock.now() + result.freshMs)
    const isTagged = running.isTagged || result.isTagged
    this.#results.set(load.name, { payload: result.payload, until, tagChanges, claims, isTagged })
  }

  forget(name: string): void {
    const running = this.#running.size > 0 ? this.#running.get(name) : undefined
    if (running && this.#running.delete(name)) this.#begun.delete(running)
    if (this.#results.size > 0) this.#results.delete(name)
  }

  /**
   * Without Redis there are no versions to compare, so a change to any tag or family ends every result that
   * depends on one.
   */
  forgetTagged(): void {
    this.#tagChanges++
  }

  /**
   * Called before a loader that holds a claim runs. Its value will be stored for a whole TTL, so its nested
   * reads must not get results that were loaded earlier without a claim.
   */
  fence(): void {
    this.#claims++
  }

  forgetAll(): void {
    this.#running.clear()
    this.#begun.clear()
    this.#results.clear()
  }

  /**
   * Called when a result is handed out. Any running loader may be the one that receives it and builds on it,
   * so none of their results may stay valid for longer than this one.
   */
  #capRunningLoaders({ until }: Validity): void {
    for (const validity of this.#begun) validity.until = Math.min(validity.until, until)
  }

  #validity(until: number, { lookup }: Load): Validity {
    return { until, tagChanges: this.#tagChanges, claims: this.#claims, isTagged: lookup.versions.length > 0 }
  }

  #missesTagChange({ isTagged, tagChanges }: Validity): boolean {
    return isTagged && tagChanges < this.#tagChanges
  }

  #isCurrent(validity: Validity): boolean {
    return (
      this.#clock.now() < validity.until &&
      validity.claims === this.#claims &&
      !this.#missesTagChange(validity)
    )
  }
}
