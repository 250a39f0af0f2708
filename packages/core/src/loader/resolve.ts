import { addAbortListener } from 'node:events'
import { HotkeepError } from '../base/errors.js'
import { deepFreeze } from '../codec/freeze.js'
import { EAGER_KEYS } from '../driver/reads.js'
import { ENTRY } from '../local/copy.js'
import { LEASE_MS } from './claims.js'
import { redisFailure } from './errors.js'
import { Flight } from './flight.js'
import { refreshDue } from './held.js'
import type { Job } from './job.js'
import type { Load, Outcome } from './load.js'
import { Look, lookUp } from './lookup.js'
import type { Parts } from './parts.js'

/** One key of a call, with the place of its value in the result. */
export class Ask extends Look {
  readonly place: number

  constructor(parts: Parts, key: string, versions: readonly string[], place: number) {
    super(parts, key, versions)
    this.place = place
  }
}

/**
 * One call's way to the values that the local tier does not have. Every caller reads Redis for itself,
 * then takes the value, joins a load or starts one; a load that ends with no value sends it round again.
 */
export class Resolution {
  readonly #parts: Parts
  readonly #job: Job
  readonly #values: unknown[] | undefined
  #value: unknown = undefined
  #misses: Ask[] | undefined = undefined
  #refresh: Flight | undefined = undefined
  #arrivedAt = 0
  #giveUpAt: number | undefined = undefined

  /** The result is `values`, with each value written into its place; without them, it is the one value. */
  constructor(parts: Parts, job: Job, values?: unknown[]) {
    this.#parts = parts
    this.#job = job
    this.#values = values
  }

  run(asks: Ask[]): Promise<unknown> {
    const { signal, preloads } = this.#job
    if (!preloads) for (const ask of asks) this.#parts.hotness.read(ask.key, 'entry')
    const result = this.#look(asks)
    return signal ? unlessAborted(result, signal) : result
  }

  #look(asks: Ask[]): Promise<unknown> {
    const parts = this.#parts
    this.#arrivedAt = parts.loads.moment
    if (!this.#job.preloads) for (const ask of asks) ask.refreshMs = this.#job.settings.refreshMs
    if (asks.length < 2 * EAGER_KEYS) {
      return lookUp(parts, asks, () => {
        this.#takeHits(asks)
        return this.#afterHits()
      })
    }
    // Redis reads one half while the other is being prepared or decoded.
    const halves = [asks.slice(0, asks.length >> 1), asks.slice(asks.length >> 1)]
    return Promise.all(halves.map((half) => lookUp(parts, half, () => this.#takeHits(half)))).then(() => {
      this.#misses?.sort((one, other) => one.place - other.place)
      return this.#afterHits()
    })
  }

  #takeHits(asks: Ask[]): void {
    const parts = this.#parts
    const { settings, preloads } = this.#job
    const localNow = parts.clock.now()
    for (const ask of asks) {
      const { entry } = ask
      const now = entry ? localNow + parts.commands.offsetOf(ask.name) : 0
      if (!entry?.hasValue || now >= entry.expiresAt || !this.#takeStored(ask)) {
        this.#misses ??= []
        this.#misses.push(ask)
        continue
      }
      if (now >= refreshDue(entry, settings.refreshMs) && !parts.loads.has(ask.name)) {
        this.#refresh ??= new Flight(parts, this.#job, true)
        this.#refresh.add(ask)
      }
      if (preloads) continue
      parts.totals.redisHits++
      parts.hotness.served(ask.key, ask.bytes?.length ?? 0)
      if (!ask.fill) parts.coherence.refusals.isBig(ask.key, ENTRY, ask.bytes?.length ?? 0)
    }
  }

  #afterHits(): unknown {
    const { clock, gate } = this.#parts
    const misses = this.#misses
    void this.#refresh?.start()
    this.#misses = this.#refresh = undefined
    if (misses === undefined) return this.#values ?? this.#value
    this.#job.signal?.throwIfAborted()
    // Room for a hung loader and for the one that replaces it. Each caller leading in turn could take hours.
    this.#giveUpAt ??= clock.now() + 2 * this.#job.settings.loadTimeoutMs + LEASE_MS
    if (clock.now() > this.#giveUpAt) {
      throw new HotkeepError('LOAD_TIMEOUT', "Gave up on other callers' loads, after twice the loadTimeout")
    }
    return gate
      .lendDuring(this.#load(misses))
      .then((again) => (again.length > 0 ? this.#look(again) : this.#afterHits()))
  }

  /** Resolves to the keys that have to be looked up again. */
  async #load(misses: Ask[]): Promise<Ask[]> {
    const { signal, preloads } = this.#job
    let flight: Flight | undefined
    const loads = misses.map((ask) => {
      const running = this.#parts.loads.joinable(ask, this.#arrivedAt)
      if (running) return running
      flight ??= new Flight(this.#parts, this.#job, false)
      return flight.add(ask)
    })
    const withdrawals = [...new Set(loads.map((load) => load.flight))].map((one) => one.attend())
    const listener = signal && addAbortListener(signal, () => withdrawals.map((withdraw) => withdraw()))
    void flight?.start()

    const failed: [Ask, unknown][] = []
    const again: Ask[] = []
    try {
      for (const [index, ask] of misses.entries()) {
        const load = loads[index] as Load
        const isOwn = load.flight === flight
        const outcome = (await load.outcome) ?? (isOwn ? await load.overdue : undefined)
        signal?.throwIfAborted()
        if (preloads && load.trouble) throw redisFailure('store an entry', load.trouble)
        if (outcome && 'error' in outcome) failed.push([ask, outcome.error])
        else if (!this.#takeLoaded(ask, outcome)) again.push(this.#again(ask))
      }
    } finally {
      listener?.[Symbol.dispose]()
    }
    if (failed.length > 0) await this.#takeStale(failed)
    return again
  }

  #takeLoaded(ask: Ask, outcome: Exclude<Outcome, { error: unknown }>): boolean {
    if (outcome === undefined) return false
    if (Buffer.isBuffer(outcome)) {
      this.#take(ask, outcome)
      return true
    }
    // A filter's no binds only a caller who uses that filter, and who came before it was asked.
    return outcome.ruledOutBy.filter === this.#job.screen?.filter && this.#arrivedAt < outcome.at
  }

  /** Redis is asked afresh, so a value that was invalidated during the load does not come back. */
  async #takeStale(failed: [Ask, unknown][]): Promise<void> {
    const { commands, totals, events } = this.#parts
    const { settings, preloads } = this.#job
    const cause = failed[0]?.[1]
    if (settings.staleMs === 0 || preloads) throw cause
    const asks = failed.map(([ask]) => this.#again(ask))
    await lookUp(this.#parts, asks, () => {})
    for (const [index, ask] of asks.entries()) {
      const usable = ask.entry?.hasValue && commands.now(ask.name) < ask.entry.expiresAt + settings.staleMs
      if (!usable || !this.#takeStored(ask)) throw failed[index]?.[1]
    }
    totals.staleHits += asks.length
    events.fail('STALE_SERVED', 'A load failed, so an expired value was served', cause)
  }

  #takeStored(ask: Ask): boolean {
    try {
      if (ask.held) this.#put(ask, ask.held.take(this.#job.settings.frozen))
      else this.#take(ask, ask.bytes as Buffer, ask.entry?.payloadAt)
      return true
    } catch (error) {
      ask.discard(this.#parts, error)
      return false
    }
  }

  /** Even the caller whose loader ran gets a decoded value, so that it is the same on every tier. */
  #take(ask: Ask, bytes: Buffer, start?: number): void {
    const value = this.#parts.codec.decode(bytes, start)
    this.#put(ask, this.#job.settings.frozen ? deepFreeze(value) : value)
  }

  #put({ place }: Ask, value: unknown): void {
    if (this.#values) this.#values[place] = value
    else this.#value = value
  }

  #again({ key, place, versions }: Ask): Ask {
    return new Ask(this.#parts, key, versions, place)
  }
}

export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason))
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]())
  })
}
