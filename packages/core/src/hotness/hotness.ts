import { every } from '../base/background.js'
import type { Clock } from '../base/clock.js'
import type { Events, HotSource } from '../base/events.js'
import { ownString } from '../base/own-string.js'
import { clearInterval } from '../base/platform.js'
import { digestIn, identityOf } from '../protocol/credentials.js'
import { isTooLong } from '../protocol/keys.js'
import {
  MAX_COUNTED_RULES,
  type RuleCounts,
  RuleTotals,
  UNLISTED,
  UNMATCHED,
} from '../protocol/rule-counts.js'
import type { ParsedRule } from '../protocol/rules.js'
import type { Counter, ReadKind } from './counter.js'
import { CounterFilter } from './counter-filter.js'
import { CounterTable } from './counter-table.js'
import { type CopyKind, Eligibility } from './eligibility.js'
import { MaskedKeys, type RemoteSource } from './masked-keys.js'
import { Outcomes } from './outcomes.js'
import { NO_RULE, type Policy, thresholdOf } from './policy.js'

/** Exact counters beyond one for each copy, for keys that are warming up or that are never held. */
export const SPARE_COUNTERS = 10_000
export const SWEEP_MS = 250
/** Counters looked at in one sweep: this many, or a fortieth of them if that is more. */
const SWEEP_SIZE = 500

/** Receives the counts that are reported to detectors. Names that look like credentials have been masked. */
export interface CountSink {
  /** `threshold` comes with reads of a key that is not yet hot in the fleet. */
  add(name: string, reads: number, writes: number, bytes: number, threshold?: number): void
  /** Called when there are local hits that will be added only by the next `flush`. */
  onHits(): void
}

/**
 * A key's local hits since the last flush. A hit only increments these, and the real counting is done later in
 * bulk.
 */
export interface Hits {
  readonly id: string
  readonly kind: CopyKind
  hits: number
  hitBytes: number
  /** The key's counter at the last flush. A flush blocks the event loop, so it should not look each one up again. */
  counter?: Counter | undefined
}

export interface HotnessParts {
  clock: Clock
  events: Events
  policy: Policy
  /** The most keys that have exact counters. */
  capacity: number
  seed: number
  /** Set where `clock` is not real time: its owner then calls `sweep` every `SWEEP_MS`. */
  sweptByOwner?: boolean
}

/** Counts every read in fixed memory, and decides which keys are hot. */
export class Hotness {
  sink: CountSink | undefined
  /** `localHits` is up to date only after `flush`. */
  readonly totals = { localHits: 0, misses: 0, sharedReads: 0, writes: 0, hotKeys: 0 }
  readonly byRule = new RuleTotals(MAX_COUNTED_RULES)
  readonly outcomes = new Outcomes()
  readonly eligibility: Eligibility
  readonly #clock: Clock
  readonly #events: Events
  readonly #policy: Policy
  readonly #filter: CounterFilter
  readonly #table: CounterTable
  readonly #masked: MaskedKeys
  readonly #sweptByOwner: boolean
  #withHits: Hits[] = []
  #sweeper: NodeJS.Timeout | undefined
  /** No key is pinned after this time. */
  #pinsUntil = 0
  #closed = false
  #release = (_id?: string) => {}

  constructor({ clock, events, policy, capacity, seed, sweptByOwner = false }: HotnessParts) {
    this.#sweptByOwner = sweptByOwner
    this.#clock = clock
    this.#events = events
    this.#policy = policy
    this.#table = new CounterTable(capacity, (counter) => {
      this.outcomes.forget(counter)
      this.#updateHot(counter, undefined, 0)
    })
    this.eligibility = new Eligibility(policy, this.#table, clock)
    this.#masked = new MaskedKeys(capacity)
    this.#filter = new CounterFilter(this.#table, seed)
    policy.onChange(() => this.#applyPolicy())
  }

  /**
   * `listener` is called with a key that may no longer be cacheable, or with no id when that may be so for any key.
   */
  onRelease(listener: (id?: string) => void): void {
    this.#release = listener
  }

  /**
   * Counts one read that was not a local hit, and returns whether its key is hot. `isShared` means that another
   * caller's command answers it. `bypass` is the reason, if any, why this kind of read can never use a copy.
   */
  read(id: string, readKind: ReadKind = 'client', isShared = false, bypass?: string, now?: number): boolean {
    // `cache.record` reads nothing, so it does not count as a miss.
    const misses = readKind === 'record' ? 0 : 1
    this.totals.misses += misses
    if (isShared) this.totals.sharedReads++
    if (isTooLong(id)) {
      this.byRule.of(UNLISTED).misses += misses
      return false
    }
    const known = this.counter(id)
    const rule = known?.rule ?? this.#policy.ruleFor(id)
    this.#countsOf(rule).misses += misses
    const counter = this.#count(id, rule, known, readKind, 1, 0, now)
    if (counter === undefined) return false
    if (isShared) counter.recent.absorbed++
    else counter.missesSinceWrite++
    if (readKind !== 'record') counter.lastMiss = bypass ?? readKind
    return counter.hot
  }

  /** Counts one local hit. */
  hit(key: Hits, bytes: number): void {
    key.hitBytes += bytes
    if (key.hits++ === 0 && this.#withHits.push(key) === 1) this.#onFirstHit()
  }

  /**
   * Counts one write by this instance. `isSure` is false for a script, whose change is counted only if an
   * invalidation comes.
   */
  write(id: string, isSure = true, bytes = 0): void {
    this.totals.writes++
    if (isTooLong(id)) return void this.byRule.of(UNLISTED).writes++
    const rule = this.#table.get(id)?.rule ?? this.#policy.ruleFor(id)
    this.#countsOf(rule).writes++
    if (rule.report) this.sink?.add(this.#policy.reportedName(id), 0, 1, bytes)
    if (isSure) this.changed(id, true)
  }

  /** Records that the key's value has changed. Its hits must have been counted by `flushKey` first. */
  changed(id: string, isOwn: boolean): void {
    const counter = this.#table.get(id)
    if (counter?.addWrite(this.#clock.now(), isOwn) && counter.hot) this.#events.emit('writeHot', { key: id })
  }

  /** Counts bytes of a key's value that Redis returned for a read, or was sent in a write. */
  served(id: string, bytes: number): void {
    if (this.sink && bytes > 0 && !isTooLong(id) && this.#policy.ruleFor(id).report) {
      this.sink.add(this.#policy.reportedName(id), 0, 0, bytes)
    }
  }

  /** Makes a key hot for `forMs` from now, whatever its counts here; 0 withdraws that. `name` may be masked. */
  keepHot(name: string, source: RemoteSource, forMs: number, fleetRate?: number): void {
    const now = this.#clock.now()
    const until = forMs > 0 ? now + forMs : 0
    const digest = digestIn(name)
    const id = digest === undefined ? name : this.#masked.note(digest, source, until, fleetRate)?.id
    if (id === undefined) this.#keepSweeping()
    else this.#keepHot(id, source, until, fleetRate, now)
  }

  /**
   * Looks up the key's counter. If detectors have marked the key hot under a masked name, this creates the counter.
   */
  counter(id: string): Counter | undefined {
    const counter = this.#table.get(id)
    if (this.#masked.size === 0) return counter
    if (counter) counter.identity ??= identityOf(id)
    const masked = this.#masked.get(counter?.identity ?? identityOf(id))
    if (masked === undefined) return counter
    const now = this.#clock.now()
    masked.id = ownString(id)
    for (const source of ['fleet', 'pin'] as const) {
      const until = masked.hotUntil[source]
      if (until > Math.max(now, counter?.hotUntil[source] ?? 0))
        this.#keepHot(masked.id, source, until, masked.fleetRate, now)
    }
    return this.#table.get(id)
  }

  /** The name under which detectors know a key. */
  nameOf(counter: Counter): string {
    counter.reportedName ??= this.#policy.reportedName(counter.id)
    return counter.reportedName
  }

  counters(): IterableIterator<Counter> {
    return this.#table.values()
  }

  isPinned(id: string): boolean {
    const now = this.#clock.now()
    return now < this.#pinsUntil && now < (this.#table.get(id)?.hotUntil.pin ?? 0)
  }

  /** Adds all uncounted local hits to their keys' counters, to the totals and to the sink. */
  flush(): void {
    const keys = this.#withHits
    this.#withHits = []
    for (const key of keys) this.flushKey(key)
  }

  /** Like `flush`, for one key. */
  flushKey(key: Hits): void {
    const { id, hits, hitBytes } = key
    if (hits === 0) return
    key.hits = key.hitBytes = 0
    const known = key.counter?.retired === false && this.#masked.size === 0 ? key.counter : this.counter(id)
    const rule = known?.rule ?? this.#policy.ruleFor(id)
    this.totals.localHits += hits
    this.#countsOf(rule).localHits += hits
    key.counter = this.#count(id, rule, known, key.kind, hits, hitBytes)
    if (key.counter) key.counter.recent.absorbed += hits
  }

  /**
   * Cools and removes some of the keys that have gone quiet. A timer calls it while there are counters or uncounted
   * hits.
   */
  sweep(): void {
    this.flush()
    const now = this.#clock.now()
    const { size } = this.#table
    for (let left = Math.min(size, Math.max(SWEEP_SIZE, size / 40)); left > 0; left--) {
      const counter = this.#table.next()
      const source = counter.source(now)
      if (now >= counter.hotUntil.fleet) counter.fleetRate = undefined
      const isIdle = counter.rate(now) === 0
      if (isIdle) counter.isBusyHere = false
      if (source === undefined && isIdle) this.#table.remove(counter)
      else this.#updateHot(counter, source, now)
    }
    this.#masked.forgetCooled(now)
    if (this.#table.size + this.#masked.size === 0) this.#stopSweeping()
  }

  close(): void {
    this.#closed = true
    this.#stopSweeping()
  }

  #keepHot(
    id: string,
    source: RemoteSource,
    until: number,
    fleetRate: number | undefined,
    now: number,
  ): void {
    let counter = this.#table.get(id)
    if (counter === undefined) {
      if (until === 0 || this.#closed || isTooLong(id) || !this.#table.makeRoom(Infinity, now)) return
      counter = this.#table.add(id, this.#policy.ruleFor(id))
      this.#keepSweeping()
    }
    counter.hotUntil[source] = until
    if (source === 'pin') this.#pinsUntil = Math.max(this.#pinsUntil, until)
    counter.fleetRate = fleetRate ?? counter.fleetRate
    this.outcomes.offer(counter, now)
    this.#updateHot(counter, counter.source(now), now)
  }

  /**
   * Adds reads to the sink and to the key's counter. Returns that counter, or undefined if the key is too cold for
   * one.
   */
  #count(
    id: string,
    rule: ParsedRule,
    known: Counter | undefined,
    readKind: ReadKind,
    reads: number,
    bytes: number,
    at?: number,
  ) {
    const now = at ?? this.#clock.now()
    if (this.sink && rule.report) {
      const name = known ? this.nameOf(known) : this.#policy.reportedName(id)
      this.sink.add(
        name,
        reads,
        0,
        bytes,
        known && now < known.hotUntil.fleet ? undefined : thresholdOf(rule),
      )
    }
    const counter = known ?? (this.#closed ? undefined : this.#filter.offer(id, rule, reads, now))
    if (counter === undefined) return undefined
    this.#keepSweeping()
    counter.addReads(now, reads)
    counter.recent[readKind] += reads
    this.outcomes.offer(counter, now)
    this.#updateHot(counter, counter.source(now), now)
    return counter
  }

  /**
   * The totals for a rule. They are exported as metrics, so a `report: false` rule, whose pattern may be secret, is
   * not named.
   */
  #countsOf(rule: ParsedRule): RuleCounts {
    if (rule === NO_RULE) return this.byRule.of(UNMATCHED)
    return this.byRule.of(rule.report ? rule.match : UNLISTED)
  }

  #onFirstHit(): void {
    this.#keepSweeping()
    this.sink?.onHits()
  }

  #keepSweeping(): void {
    if (this.#sweptByOwner || this.#closed) return
    this.#sweeper ??= every(SWEEP_MS, () => this.sweep())
  }

  #updateHot(counter: Counter, source: HotSource | undefined, now: number): void {
    if (counter.hot === (source !== undefined)) return
    counter.hot = !counter.hot
    this.totals.hotKeys += counter.hot ? 1 : -1
    if (source) {
      const rate = Math.max(counter.rate(now), counter.fleetRate ?? 0)
      this.#events.emit('hot', { key: counter.id, rate, source })
    } else {
      this.#events.emit('cooled', { key: counter.id })
      this.#release(counter.id)
    }
  }

  #applyPolicy(): void {
    this.flush()
    for (const counter of this.#table.values()) counter.changeRule(this.#policy.ruleFor(counter.id))
    this.#release()
  }

  #stopSweeping(): void {
    clearInterval(this.#sweeper)
    this.#sweeper = undefined
  }
}
