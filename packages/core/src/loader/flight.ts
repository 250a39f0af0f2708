import { HotkeepError } from '../base/errors.js'
import { newToken } from '../base/token.js'
import { LEASE_MS, LINGER_MS, type Loaded } from './claims.js'
import { contest, screen, stamp } from './contest.js'
import { OverloadError } from './errors.js'
import type { Slot } from './gate.js'
import type { Job } from './job.js'
import { type Interest, Load, type Outcome } from './load.js'
import type { Look } from './lookup.js'
import type { Parts } from './parts.js'

/** The pause, across the fleet, before a refresh that failed is tried again. */
const REFRESH_RETRY_MS = 1000

/**
 * One loader call, from the claims to the store. It belongs to no caller, so any may leave. It never
 * waits for a key that another holds, so batches that overlap cannot deadlock.
 */
export class Flight implements Interest {
  readonly #parts: Parts
  readonly #job: Job
  readonly #isRefresh: boolean
  readonly #token = newToken()
  #loads: Load[] = []
  #claimed: Load[] = []
  #callers = 0
  #controller: AbortController | undefined
  #leaveQueue: ((reason: unknown) => void) | undefined
  #renewal: NodeJS.Timeout | undefined
  #ended = false

  /** A refresh has no caller: it runs only with a claim, and reports its failure as an event. */
  constructor(parts: Parts, job: Job, isRefresh: boolean) {
    this.#parts = parts
    this.#job = job
    this.#isRefresh = isRefresh
  }

  add(look: Look): Load {
    const load = new Load(look, this)
    this.#loads.push(load)
    this.#parts.loads.add(load)
    return load
  }

  attend(): () => void {
    this.#callers++
    return () => {
      if (--this.#callers === 0 && !this.#isRefresh)
        this.#abandon(new DOMException('No caller is waiting', 'AbortError'))
    }
  }

  /** Settles every load. It never rejects. */
  async start(): Promise<void> {
    const parts = this.#parts
    try {
      this.#loads = await screen(parts, this.#loads, this.#job)
      await stamp(parts, this.#loads, this.#job)
      const mine = await contest(parts, this.#token, this.#loads, !this.#isRefresh)
      this.#claimed = mine.filter((load) => !load.trouble)
      this.#loads = mine.filter((load) => !load.trouble || this.#runsUnclaimed(load))
      if (this.#loads.length > 0) await this.#run()
    } catch (error) {
      await this.#fail(error)
    }
  }

  #runsUnclaimed(load: Load): boolean {
    const { loads, fallback } = this.#parts
    const skips = this.#isRefresh || this.#job.preloads
    const shared = skips ? undefined : fallback.share(load)
    if (!skips && shared === undefined) return true
    loads.remove(load)
    void Promise.resolve(shared).then(load.resolve)
    return false
  }

  async #run(): Promise<void> {
    const { claims, gate, beforeClose } = this.#parts
    this.#controller?.signal.throwIfAborted()
    if (this.#claimed.length > 0) {
      this.#renewal = setInterval(() => claims.renew(this.#token, this.#claimed), LEASE_MS / 3).unref()
      beforeClose.add(this.#lapse)
    }
    const slot = await gate.enter((leave) => {
      this.#leaveQueue = leave
    })
    const loading = this.#load(slot)
    const timeout = setTimeout(() => this.#timeOut(slot, loading), this.#job.settings.loadTimeoutMs)
    if (this.#isRefresh) timeout.unref()
    const loaded = await loading.finally(() => {
      clearTimeout(timeout)
      gate.leave(slot)
    })
    await this.#store(loaded)
  }

  async #load(slot: Slot): Promise<Loaded[]> {
    const { gate, loads, fallback, codec, totals } = this.#parts
    this.#controller?.signal.throwIfAborted()
    for (const load of this.#loads) {
      loads.close(load)
      if (load.trouble) fallback.begin(load)
    }
    totals.loads++
    if (this.#isRefresh) totals.refreshes++
    if (this.#claimed.length < this.#loads.length) totals.unclaimedLoads++
    const control = () => this.#control()
    const context = {
      get signal() {
        return control().signal
      },
    }
    try {
      const keys = this.#loads.map(({ key }) => key)
      const values = await gate.run(slot, () => this.#job.load(keys, context))
      return this.#loads.map((claim, index) => {
        const value = values[index]
        return { claim, payload: codec.encode(value), isNull: value === null || value === undefined }
      })
    } catch (error) {
      totals.loadErrors++
      throw error
    }
  }

  async #store(loaded: Loaded[]): Promise<void> {
    const { claims, copies, loads, fallback, events } = this.#parts
    const { settings } = this.#job
    this.#end()
    const claimed = loaded.filter((_, index) => !this.#loads[index]?.trouble)
    await this.#parts.finishing(claims.store(this.#token, claimed, settings)).catch((error: Error) => {
      events.fail('STORE_FAILED', 'A loaded value was not stored', error)
      for (const load of this.#claimed) load.trouble = error
      void claims.release(this.#token, this.#claimed)
    })
    for (const [index, load] of this.#loads.entries()) {
      const { payload, isNull } = loaded[index] as Loaded
      fallback.end(load, payload, isNull ? settings.nullTtlMs : settings.ttlMs)
      if (!load.trouble && !this.#job.preloads) {
        const stored = { token: this.#token, stamps: load.stamps, payload }
        copies.holdStored(load.key, stored, settings.refreshMs, load.standing)
      }
      loads.settle(load, payload)
    }
  }

  /** The error goes to all who wait here, once, and is not cached: the next caller loads again. */
  async #fail(error: unknown): Promise<void> {
    const { claims, events, totals, closed } = this.#parts
    if (error instanceof OverloadError) totals.overloads++
    if (this.#isRefresh && !closed) events.fail('REFRESH_FAILED', 'A refresh failed', error)
    this.#end()
    await claims.release(this.#token, this.#claimed, this.#isRefresh ? REFRESH_RETRY_MS : 0)
    this.#settleAll({ error })
  }

  /** Others take over. The caller who brought the loader still gets whatever it returns. */
  #timeOut(slot: Slot, loading: Promise<Loaded[]>): void {
    const message = `A loader has run for ${this.#job.settings.loadTimeoutMs} ms (loadTimeout)`
    const error = new HotkeepError('LOAD_TIMEOUT', message)
    for (const [index, load] of this.#loads.entries()) {
      load.overdue = loading.then(
        (loaded) => loaded[index]?.payload,
        (error: unknown) => ({ error }),
      )
    }
    this.#parts.events.emit('error', error)
    this.#parts.gate.leave(slot)
    this.#abandon(error)
  }

  #abandon(reason: unknown): void {
    if (this.#ended) return
    void this.#lapse()
    this.#settleAll(undefined)
    this.#leaveQueue?.(reason)
    this.#control().abort(reason)
  }

  /** Stops holding others up, yet can still store if nobody has taken over by then. */
  readonly #lapse = (): Promise<void> => {
    this.#end()
    return this.#parts.claims.release(this.#token, this.#claimed, 0, LINGER_MS)
  }

  #end(): void {
    this.#ended = true
    clearInterval(this.#renewal)
    this.#parts.beforeClose.delete(this.#lapse)
  }

  #settleAll(outcome: Outcome): void {
    for (const load of this.#loads) {
      this.#parts.fallback.end(load)
      this.#parts.loads.settle(load, outcome)
    }
  }

  /** Made on first use, as most loaders never ask for their signal. */
  #control(): AbortController {
    this.#controller ??= new AbortController()
    return this.#controller
  }
}
