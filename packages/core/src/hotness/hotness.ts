import type { Clock } from '../base/clock.js'
import type { Events, HotSource } from '../base/events.js'
import { isTooLong } from '../protocol/keys.js'
import {
  MAX_COUNTED_RULES,
  type RuleCounts,
  RuleTotals,
  UNLISTED,
  UNMATCHED,
} from '../protocol/rule-counts.js'
import type { ParsedRule } from '../protocol/rules.js'
import { Admission } from './admission.js'
import type { Counter } from './counter.js'
import { CounterTable } from './counter-table.js'
import { NO_RULE, type Policy } from './policy.js'
import { Sieve } from './sieve.js'
import { type Way, Ways } from './ways.js'

/** Exact counters beyond one for each copy, for keys that are warming up or that are never held. */
export const SPARE_COUNTERS = 10_000
export const SWEEP_MS = 250
/** Counters looked at in one sweep: this many, or a fortieth of them if that is more. */
const SWEEP_SIZE = 500
/** A key with a copy is followed for this long after its last read: keeping a copy costs Redis nothing. */
const LINGER_MS = 60_000

/** Takes the counts that go to detectors. */
export interface CountSink {
  add(id: string, reads: number, writes: number, bytes: number): void
}

/** Which tier's read would be held: a `getOrLoad` entry, or a reply to `cache.client`. */
export type CopyKind = 'entry' | 'client'

export type Obstacle = 'observing' | 'no rule' | 'local: false' | 'banned' | 'not hot' | 'write-hot'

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

/** Counts every read in fixed memory, and decides which keys are hot and which may be held. */
export class Hotness {
  sink: CountSink | undefined
  /** Local hits are added at `flush`. */
  readonly totals = { localHits: 0, misses: 0, writes: 0, hotKeys: 0 }
  readonly byRule = new RuleTotals(MAX_COUNTED_RULES)
  readonly ways = new Ways()
  readonly #clock: Clock
  readonly #events: Events
  readonly #policy: Policy
  readonly #sieve: Sieve
  readonly #admission = new Admission()
  readonly #table: CounterTable
  readonly #sweptByOwner: boolean
  #withHits: Counter[] = []
  #sweeper: NodeJS.Timeout | undefined
  #closed = false
  #release = (_counter: Counter) => {}

  constructor({ clock, events, policy, capacity, seed, sweptByOwner = false }: HotnessParts) {
    this.#sweptByOwner = sweptByOwner
    this.#clock = clock
    this.#events = events
    this.#policy = policy
    this.#table = new CounterTable(capacity, (counter) => {
      this.ways.forget(counter)
      this.#announce(counter, undefined, 0)
      this.#release(counter)
    })
    this.#sieve = new Sieve(this.#table, seed)
    policy.onChange(() => this.#applyPolicy())
  }

  get isServing(): boolean {
    return this.#policy.mode === 'serve'
  }

  /** `listener` is told of each key whose copies may have to go. */
  onRelease(listener: (counter: Counter) => void): void {
    this.#release = listener
  }

  /** Counts one read that was not a local hit. Returns the key's exact counter, if it has one. */
  read(id: string, way: Way = 'client'): Counter | undefined {
    // `record` asks nothing of Redis or of a copy, so it is no miss.
    const misses = way === 'record' ? 0 : 1
    this.totals.misses += misses
    if (isTooLong(id)) {
      this.byRule.of(UNLISTED).misses += misses
      return undefined
    }
    const now = this.#clock.now()
    let counter = this.#table.get(id)
    const rule = counter?.rule ?? this.#policy.ruleFor(id)
    this.#countsOf(rule).misses += misses
    if (rule.report) this.sink?.add(id, 1, 0, 0)
    if (counter === undefined) {
      counter = this.#closed ? undefined : this.#sieve.sift(id, rule, way, now)
      if (counter === undefined) return undefined
      this.#keepSweeping()
    }
    counter.addMiss(now)
    this.ways.count(counter, way, 1, now)
    this.#announce(counter, counter.source(now), now)
    return counter
  }

  /** Counts one local hit. */
  hit(counter: Counter, bytes: number): void {
    counter.hitBytes += bytes
    if (counter.hits++ === 0) this.#withHits.push(counter)
  }

  /** Notes that a copy of the key was made. */
  filled(counter: Counter): void {
    counter.usedAt = this.#clock.now()
    if (!counter.hot) this.#admission.fills++
  }

  /** Counts one write made by this instance. */
  write(id: string): void {
    this.totals.writes++
    if (isTooLong(id)) return void this.byRule.of(UNLISTED).writes++
    const counter = this.#table.get(id)
    if (counter) this.changed(counter, true)
    const rule = counter?.rule ?? this.#policy.ruleFor(id)
    this.#countsOf(rule).writes++
    if (rule.report) this.sink?.add(id, 0, 1, 0)
  }

  /** Notes that the key's value has changed, whoever wrote it. */
  changed(counter: Counter, isOwn = false): void {
    if (counter.addWrite(this.#clock.now(), isOwn) && counter.hot)
      this.#events.emit('writeHot', { key: counter.id })
  }

  /** Counts the bytes that Redis returned for a read. */
  served(id: string, bytes: number): void {
    if (this.sink && bytes > 0 && !isTooLong(id) && this.#policy.ruleFor(id).report) {
      this.sink.add(id, 0, 0, bytes)
    }
  }

  /** Makes a key hot for `forMs` from now, whatever its counts here; 0 withdraws that. */
  keepHot(id: string, source: 'fleet' | 'pin', forMs: number, fleetRate?: number): void {
    const now = this.#clock.now()
    let counter = this.#table.get(id)
    if (counter === undefined) {
      if (forMs <= 0 || this.#closed || isTooLong(id) || !this.#table.makeRoom(Infinity, now)) return
      counter = this.#table.add(id, this.#policy.ruleFor(id))
      this.#keepSweeping()
    }
    counter.hotUntil[source] = forMs > 0 ? now + forMs : 0
    counter.fleetRate = fleetRate ?? counter.fleetRate
    this.ways.offer(counter, now)
    this.#announce(counter, counter.source(now), now)
  }

  counter(id: string): Counter | undefined {
    return this.#table.get(id)
  }

  counters(): IterableIterator<Counter> {
    return this.#table.values()
  }

  mayHold(counter: Counter, kind: CopyKind): boolean {
    return this.obstacle(counter.id, counter, kind) === undefined
  }

  /** What keeps a key from being held, if anything. */
  obstacle(id: string, counter: Counter | undefined, kind: CopyKind): Obstacle | undefined {
    const rule = counter?.rule ?? this.#policy.ruleFor(id)
    if (!rule.local) return 'local: false'
    if (rule === NO_RULE && kind === 'client') return 'no rule'
    if (this.#policy.isBanned(id)) return 'banned'
    if (counter === undefined || counter.retired) return 'not hot'
    const now = this.#clock.now()
    const pays = rule.threshold === undefined && counter.warmth(now) > this.#admission.bar - 1
    if (!counter.hot && !pays) return 'not hot'
    if (now < counter.writeHotUntil) return 'write-hot'
    return this.isServing ? undefined : 'observing'
  }

  /** Moves local hits into their windows, the totals and the sink. */
  flush(): void {
    if (this.#withHits.length === 0) return
    const now = this.#clock.now()
    const counters = this.#withHits
    this.#withHits = []
    for (const counter of counters) {
      const { hits, hitBytes } = counter
      counter.hits = counter.hitBytes = 0
      counter.addReads(now, hits)
      this.ways.countHits(counter, hits, now)
      this.totals.localHits += hits
      this.#countsOf(counter.rule).localHits += hits
      if (!counter.hot) this.#admission.hits += hits
      counter.usedAt = now
      if (counter.rule.report) this.sink?.add(counter.id, hits, 0, hitBytes)
      if (!counter.retired) this.#announce(counter, counter.source(now), now)
    }
  }

  /** Cools and forgets some of the keys that have gone quiet. A timer calls this while any are followed. */
  sweep(): void {
    this.flush()
    const now = this.#clock.now()
    const { size } = this.#table
    for (let left = Math.min(size, Math.max(SWEEP_SIZE, size / 40)); left > 0; left--) {
      const counter = this.#table.next()
      const source = counter.source(now)
      if (now >= counter.hotUntil.fleet) counter.fleetRate = undefined
      const isIdle =
        counter.count(now) === 0 &&
        (now >= counter.usedAt + LINGER_MS || counter.rule.threshold !== undefined)
      if (source === undefined && isIdle) this.#table.remove(counter)
      else this.#announce(counter, source, now)
    }
    this.#admission.review(now)
    if (this.#table.size === 0) this.#stopSweeping()
  }

  close(): void {
    this.#closed = true
    this.#stopSweeping()
  }

  /** The pattern of a rule that keeps names secret may be a secret name itself, and these counts are exported. */
  #countsOf(rule: ParsedRule): RuleCounts {
    if (rule === NO_RULE) return this.byRule.of(UNMATCHED)
    return this.byRule.of(rule.report ? rule.match : UNLISTED)
  }

  #keepSweeping(): void {
    if (this.#sweptByOwner || this.#closed) return
    this.#sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref()
  }

  #announce(counter: Counter, source: HotSource | undefined, now: number): void {
    if (counter.hot === (source !== undefined)) return
    counter.hot = !counter.hot
    this.totals.hotKeys += counter.hot ? 1 : -1
    if (source) {
      const rate = Math.max(counter.rate(now), counter.fleetRate ?? 0)
      this.#events.emit('hot', { key: counter.id, rate, source })
    } else {
      this.#events.emit('cooled', { key: counter.id })
      this.#release(counter)
    }
  }

  #applyPolicy(): void {
    this.flush()
    for (const counter of this.#table.values()) {
      counter.changeRule(this.#policy.ruleFor(counter.id))
      this.#release(counter)
    }
  }

  #stopSweeping(): void {
    clearInterval(this.#sweeper)
    this.#sweeper = undefined
  }
}
