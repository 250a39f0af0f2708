import { LRUCache } from 'lru-cache'
import { CLOCK_LAG_MS, type Clock } from '../../base/clock.js'
import type { Hotness } from '../../hotness/hotness.js'
import type { Load, Outcome } from './load.js'

const MAX_BYTES = 16 << 20
const OVERHEAD_BYTES = 256

/** For how long what a load reads counts as current. */
interface Term {
  /** `maxStale` from the loader's start. */
  until: number
  /** These two are the counts at its start. */
  tagChanges: number
  claims: number
  isTagged: boolean
}

/**
 * Stands in for claims while Redis cannot give them (P8): one load for each key in this instance, and
 * for a key that may be held, one result reused for `maxStale`. Only what reaches this instance can invalidate them.
 */
export class Fallback {
  readonly #clock: Clock
  readonly #hotness: Pick<Hotness, 'demand'>
  readonly #maxStaleMs: number
  readonly #running = new Map<string, Term & { load: Load }>()
  readonly #results = new LRUCache<string, Term & { payload: Buffer }>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ payload }, name) => OVERHEAD_BYTES + 2 * name.length + payload.length,
  })
  /** Those whose loaders have been called. */
  readonly #begun = new Set<Term>()
  #tagChanges = 0
  #claims = 0

  constructor(clock: Clock, hotness: Pick<Hotness, 'demand'>, maxStaleMs: number) {
    this.#clock = clock
    this.#hotness = hotness
    this.#maxStaleMs = maxStaleMs
  }

  /** The outcome of an earlier load, if one will do. Otherwise `load` has to run, and is noted as running. */
  share(load: Load, arrivedAt: number): Outcome | Promise<Outcome> {
    const result = this.#results.get(load.name)
    if (result && this.#isCurrent(result)) {
      this.#handOn(result)
      return { payload: result.payload, until: Number.POSITIVE_INFINITY }
    }
    const running = this.#running.get(load.name)
    if (!running || this.#missesTagChange(running)) {
      if (running) this.#begun.delete(running)
      this.#running.set(load.name, { load, ...this.#term(Number.POSITIVE_INFINITY, load) })
      return undefined
    }
    running.load.batch.attend(arrivedAt)
    // A load that began too long ago is waited out, not joined: the database still sees one at a time.
    return this.#isCurrent(running) ? running.load.outcome : running.load.outcome.then(() => undefined)
  }

  begin(load: Load): void {
    const running = this.#running.get(load.name)
    if (running?.load !== load) return
    Object.assign(running, this.#term(this.#clock.now() + this.#maxStaleMs - CLOCK_LAG_MS, load))
    this.#begun.add(running)
  }

  /** `result` is reused for `freshMs` at most. */
  end(load: Load, result?: { payload: Buffer; freshMs: number; isTagged: boolean }): void {
    const running = this.#running.get(load.name)
    if (running?.load !== load) return
    this.#running.delete(load.name)
    this.#begun.delete(running)
    if (result) this.#handOn(running)
    if (!result || !this.#hotness.demand(load.look.key, 'entry')) return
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

  /** With no versions to compare, a change to any tag or family ends all that depends on one. */
  forgetTagged(): void {
    this.#tagChanges++
  }

  /** A loader with a claim is about to run. What it stores lasts, so it must not build on anything from before. */
  fence(): void {
    this.#claims++
  }

  forgetAll(): void {
    this.#running.clear()
    this.#begun.clear()
    this.#results.clear()
  }

  /** Any running loader may be the one that gets this result. What it builds on that is current for no longer. */
  #handOn({ until }: Term): void {
    for (const term of this.#begun) term.until = Math.min(term.until, until)
  }

  #term(until: number, { look }: Load): Term {
    return { until, tagChanges: this.#tagChanges, claims: this.#claims, isTagged: look.versions.length > 0 }
  }

  #missesTagChange({ isTagged, tagChanges }: Term): boolean {
    return isTagged && tagChanges < this.#tagChanges
  }

  #isCurrent(term: Term): boolean {
    return this.#clock.now() < term.until && term.claims === this.#claims && !this.#missesTagChange(term)
  }
}
