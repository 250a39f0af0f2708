import { addAbortListener } from 'node:events'
import { HotkeepError } from '../base/errors.js'
import { deepFreeze } from '../codec/freeze.js'
import { EAGER_KEYS } from '../redis/reads.js'
import { LEASE_MS } from './claims.js'
import { redisFailure } from './errors.js'
import { Flight } from './flight.js'
import { holdIfHot, refreshDue } from './held.js'
import type { Job } from './job.js'
import type { Load, Outcome } from './load.js'
import { Look, lookUp } from './lookup.js'
import type { Parts } from './parts.js'

/** One key of a call, with the place of its value in the result. */
class Ask extends Look {
  place = 0
}

/**
 * One call's way to the values that the local tier does not have. Every caller reads Redis for itself,
 * then takes the value, joins a load or starts one; a load that ends with no value sends it round again.
 */
export class Resolution {
  readonly #parts: Parts
  readonly #job: Job
  readonly #values: unknown[]
  #asks: Ask[] = []
  #arrivedAt = 0

  /** The values are written into `values`. */
  constructor(parts: Parts, job: Job, values: unknown[]) {
    this.#parts = parts
    this.#job = job
    this.#values = values
  }

  ask(key: string, place: number): void {
    this.#asks.push(this.#newAsk(key, place, this.#job.versionsOf(key)))
  }

  run(): Promise<unknown[]> {
    const { signal } = this.#job
    return signal ? unlessAborted(this.#run(), signal) : this.#run()
  }

  async #run(): Promise<unknown[]> {
    const { loads, clock, hotness } = this.#parts
    let giveUpAt: number | undefined
    while (this.#asks.length > 0) {
      const asks = this.#asks
      this.#asks = []
      this.#arrivedAt = loads.moment
      // Redis reads one half while the other is being prepared or decoded, and both while they are counted.
      const halves = asks.length < 2 * EAGER_KEYS ? [asks] : [asks.splice(0, asks.length >> 1), asks]
      const lookups = halves.map((half) => lookUp(this.#parts, half))
      if (giveUpAt === undefined && !this.#job.preloads) {
        for (const half of halves) for (const { key } of half) hotness.read(key, 'entry')
      }
      const misses: Ask[] = []
      let refresh: Flight | undefined
      for (let at = 0; at < halves.length; at++) {
        await lookups[at]
        refresh = this.#takeHits(halves[at] as Ask[], misses, refresh)
      }
      void refresh?.start()
      if (misses.length === 0) break
      this.#job.signal?.throwIfAborted()
      // Room for a hung loader and for the one that replaces it. Each caller leading in turn could take hours.
      giveUpAt ??= clock.now() + 2 * this.#job.settings.loadTimeoutMs + LEASE_MS
      if (clock.now() > giveUpAt) {
        throw new HotkeepError('LOAD_TIMEOUT', "Gave up on other callers' loads, after twice the loadTimeout")
      }
      await this.#parts.gate.lendDuring(this.#load(misses))
    }
    return this.#values
  }

  /** Adds the others to `misses`. Returns the flight that refreshes those that are due, which may be `refresh`. */
  #takeHits(asks: Ask[], misses: Ask[], refresh: Flight | undefined): Flight | undefined {
    const parts = this.#parts
    const { settings, preloads } = this.#job
    for (const ask of asks) {
      const { entry } = ask
      const now = entry ? parts.commands.now(ask.name) : 0
      if (!entry?.hasValue || now >= entry.expiresAt || !this.#takeStored(ask)) {
        misses.push(ask)
        continue
      }
      if (now >= refreshDue(entry, settings) && !parts.loads.has(ask.name)) {
        refresh ??= new Flight(parts, this.#job, true)
        refresh.add(ask)
      }
      if (preloads) continue
      parts.totals.redisHits++
      parts.hotness.served(ask.key, ask.bytes?.length ?? 0)
      holdIfHot(parts, ask, entry, settings)
    }
    return refresh
  }

  async #load(misses: Ask[]): Promise<void> {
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
    try {
      for (const [index, ask] of misses.entries()) {
        const load = loads[index] as Load
        const isOwn = load.flight === flight
        const outcome = (await load.outcome) ?? (isOwn ? await load.overdue : undefined)
        signal?.throwIfAborted()
        if (preloads && load.trouble) throw redisFailure('store an entry', load.trouble)
        if (outcome && 'error' in outcome) failed.push([ask, outcome.error])
        else if (!this.#takeLoaded(ask, outcome)) this.#asks.push(this.#again(ask))
      }
    } finally {
      listener?.[Symbol.dispose]()
    }
    if (failed.length > 0) await this.#takeStale(failed)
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
    await lookUp(this.#parts, asks)
    for (const [index, ask] of asks.entries()) {
      const usable = ask.entry?.hasValue && commands.now(ask.name) < ask.entry.expiresAt + settings.staleMs
      if (!usable || !this.#takeStored(ask)) throw failed[index]?.[1]
    }
    totals.staleHits += asks.length
    events.fail('STALE_SERVED', 'A load failed, so an expired value was served', cause)
  }

  #takeStored(ask: Ask): boolean {
    try {
      this.#take(ask, ask.bytes as Buffer, ask.entry?.payloadAt)
      return true
    } catch (error) {
      ask.discard(this.#parts, error)
      return false
    }
  }

  /** Even the caller whose loader ran gets a decoded value, so that it is the same on every tier. */
  #take({ place }: Ask, bytes: Buffer, start?: number): void {
    const value = this.#parts.codec.decode(bytes, start)
    this.#values[place] = this.#job.settings.frozen ? deepFreeze(value) : value
  }

  #again({ key, place, versions }: Ask): Ask {
    return this.#newAsk(key, place, versions)
  }

  #newAsk(key: string, place: number, versions: readonly string[]): Ask {
    const ask = new Ask(this.#parts, key, versions)
    ask.place = place
    return ask
  }
}

function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason))
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]())
  })
}
