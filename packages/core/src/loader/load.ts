import type { Argument } from '../base/script.js'
import { NO_STAMPS, type Stamp } from '../codec/envelope.js'
import type { Standing } from '../local/tier.js'
import type { ClaimRequest } from './claims.js'
import type { Screen } from './job.js'
import type { Look } from './lookup.js'

/** The encoded value; a failure; a Bloom filter's no, as of a moment; or undefined: look in Redis again. */
export type Outcome = Buffer | { error: unknown } | { ruledOutBy: Screen; at: number } | undefined

/** What a load needs of the loader call that it is part of. */
export interface Interest {
  /** Returns the function that withdraws this caller. */
  attend(): () => void
}

/** This instance's effort to get one missing entry, shared by its callers: by loading, or by waiting. */
export class Load implements ClaimRequest {
  readonly key: string
  readonly name: string
  readonly versions: readonly string[]
  readonly seen: Argument
  readonly keepsValue: boolean
  /** Set if the look was to become a copy, as the loaded value then does. */
  readonly standing: Standing | undefined
  readonly flight: Interest
  readonly outcome: Promise<Outcome>
  stamps: readonly Stamp[] = NO_STAMPS
  /** Why the value is not in Redis. */
  trouble: Error | undefined
  /** The claim that this load holds, or waits out. */
  holder: string | undefined
  waiting = false
  /** Whether the key has changed since this load was made. */
  dropped = false
  /** A caller who arrived before this moment may join, whatever Redis showed. */
  openUntil = Number.POSITIVE_INFINITY
  /** The outcome of a loader that has run past its timeout, for the caller who brought it. */
  overdue: Promise<Outcome> | undefined
  resolve: (outcome: Outcome) => void = () => {}

  constructor(look: Look, flight: Interest) {
    this.key = look.key
    this.name = look.name
    this.versions = look.versions
    this.seen = look.seen
    this.keepsValue = look.entry?.hasValue ?? false
    this.trouble = look.failure
    this.standing = look.fill?.standing
    this.flight = flight
    this.outcome = new Promise((resolve) => {
      this.resolve = resolve
    })
  }
}

/**
 * The loads in progress, by Redis key, and the rule for joining one (P6). A caller may join
 *   - if it arrived before the loader was called, which then sees all that the caller could know of; or
 *   - if, after arriving, it found the load's claim still in Redis, where any invalidation removes it.
 * So a voided load is never joined, even if no word of the invalidation has reached this instance.
 */
export class Loads {
  /** A logical clock, which orders arrivals against the starts of loads. */
  moment = 0
  readonly #byName = new Map<string, Load>()

  has(name: string): boolean {
    return this.#byName.has(name)
  }

  joinable({ name, entry }: Look, arrivedAt: number): Load | undefined {
    const load = this.#byName.get(name)
    if (load === undefined || arrivedAt < load.openUntil) return load
    return entry !== undefined && entry.holder === load.holder ? load : undefined
  }

  add(load: Load): void {
    this.#wake(this.#byName.get(load.name))
    this.#byName.set(load.name, load)
  }

  close(load: Load): void {
    load.openUntil = ++this.moment
  }

  /** Takes no more callers. */
  remove(load: Load): void {
    if (this.#byName.get(load.name) === load) this.#byName.delete(load.name)
  }

  settle(load: Load, outcome: Outcome): void {
    this.remove(load)
    load.resolve(outcome)
  }

  /** Parks a load until the key changes. A change can overtake the reply that told of the claim. */
  wait(load: Load, holder: string): void {
    load.holder = holder
    load.waiting = true
    this.close(load)
    if (load.dropped) this.#wake(load)
  }

  /** Undefined stands for every key. */
  onDrop(name: string | undefined): void {
    if (this.#byName.size === 0) return
    for (const load of name === undefined ? this.#byName.values() : [this.#byName.get(name)]) {
      if (load) load.dropped = true
      this.#wake(load)
    }
  }

  #wake(load: Load | undefined): void {
    if (load?.waiting) this.settle(load, undefined)
  }
}
