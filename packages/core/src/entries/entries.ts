import { addAbortListener } from 'node:events'
import type { Clock } from '../base/clock.js'
import { deferred } from '../base/deferred.js'
import type { Events } from '../base/events.js'
import type { Codec } from '../codec/codec.js'

import type { Coherence } from '../coherence/coherence.js'
import { EAGER_KEYS } from '../driver/mget-batcher.js'
import type { Hotness } from '../hotness/hotness.js'
import { ENTRY } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import { type Call, noVersions } from './call.js'
import type { Closing } from './closing.js'
import type { EntryCopies } from './copies.js'
import { redisFailure } from './errors.js'
import { isUsableWithin, refreshDue, staleReasonOf } from './freshness.js'
import { type HeldEntry, heldEntry } from './held.js'
import { KeyLookup } from './key-lookup.js'
import { checkKey, hasObjectText } from './keys.js'
import type { Batch } from './load/batch.js'
import { loadDirectly } from './load/direct.js'
import type { Answer, Load } from './load/load.js'
import type { Loaded, Runner } from './load/runner.js'
import { watchWait } from './load/wait.js'
import { Request, unlessAborted } from './request.js'
import type { EntryReader } from './store/reader.js'
import type { EntryStore } from './store/store.js'
import type { Journal } from './write/journal.js'
import type { KeyStates } from './write/key-states.js'
import { isInsideWrite } from './write/scope.js'

export interface EntriesDeps {
  store: EntryStore
  reader: EntryReader
  states: KeyStates
  journal: Pick<Journal, 'watch'>
  runner: Runner
  copies: EntryCopies
  tier: LocalTier
  hotness: Pick<Hotness, 'read' | 'served' | 'eligibility'>
  coherence: Pick<Coherence, 'refusals' | 'catchUp' | 'fence'>
  codec: Codec
  events: Events
  clock: Clock
  closing: Closing
  /** Whether reads go straight to their loaders, as the cache is off or closed. */
  isBypassed(): boolean
}

/**
 * The path of a read, which runs from the top of this file to the bottom:
 *   1. Serve the local copy, if there is one.
 *   2. Read the entry from Redis.
 *   3. On a miss, join a load that is in progress, or start one.
 *   4. A load claims the key, calls the loader, stores the value, and keeps a copy.
 * Every caller does step 2 itself. If a load ends with no value that a caller may use, that caller returns to
 * step 2.
 */
export class Entries {
  readonly totals = { redisHits: 0, staleHits: 0 }
  readonly #deps: EntriesDeps
  #hasReportedKey = false

  constructor(deps: EntriesDeps) {
    this.#deps = deps
  }

  /** One key's value. `held` is its copy, if it has one. */
  one(key: string, held: HeldEntry | undefined, call: Call): Promise<unknown> {
    const { store, copies, tier } = this.#deps
    const { settings, signal } = call
    signal?.throwIfAborted()
    const versions = call.versionsOf(held ? key : checkKey(key))
    if (held?.canServe(versions, settings)) return held.answer(key, settings.frozen)
    const lookup = new KeyLookup(key, store.prefix + key, versions)
    if (hasObjectText(key)) return this.#loadUnshared(new Request(call), [lookup])
    const readFromStore = () => this.#countAndRead(new Request(call), [lookup])
    const { fence } = tier
    const pending = this.#bypasses(call) ? undefined : copies.pendingFor(key, lookup.name)
    if (pending === undefined) return readFromStore()
    return unlessAborted(pending, signal).then(() => {
      const arrived = heldEntry(tier, key, undefined, fence)
      return arrived?.canServe(versions, settings) ? arrived.hit(key, settings.frozen) : readFromStore()
    })
  }

  /** The keys' values, in order. */
  many(keys: readonly unknown[], call: Call): unknown[] | Promise<unknown[]> {
    const { store, copies, tier, clock, closing } = this.#deps
    const { preload, versionsOf, settings, signal } = call
    if (preload) closing.checkOpen()
    signal?.throwIfAborted()
    const values = new Array<unknown>(keys.length)
    const now = clock.now()
    let lookups: KeyLookup[] | undefined
    for (let place = 0; place < keys.length; place++) {
      const key = keys[place] as string
      const held = preload ? undefined : heldEntry(tier, key, now)
      const isHit = held?.canServe(versionsOf === noVersions ? undefined : versionsOf(key), settings)
      values[place] = isHit ? held?.hit(key, settings.frozen) : undefined
      if (isHit) continue
      lookups ??= []
      lookups.push(new KeyLookup(checkKey(key), store.prefix + key, versionsOf(key), place))
    }
    if (lookups === undefined) return values
    if (!preload && lookups.some(({ key }) => hasObjectText(key)))
      return this.#loadUnshared(new Request(call, values), lookups) as Promise<unknown[]>
    const readFromStore = (rest: KeyLookup[]) =>
      this.#countAndRead(new Request(call, values), rest) as Promise<unknown[]>
    const { fence } = tier
    const pending = preload || this.#bypasses(call) ? undefined : copies.pendingForAll(lookups)
    if (pending === undefined) return readFromStore(lookups)
    return unlessAborted(pending, signal).then(() => {
      const rest = lookups.filter(({ key, versions, place }) => {
        const arrived = heldEntry(tier, key, undefined, fence)
        if (!arrived?.canServe(versions, settings)) return true
        values[place] = arrived.hit(key, settings.frozen)
        return false
      })
      return rest.length > 0 ? readFromStore(rest) : values
    })
  }

  /**
   * Counts the reads towards hotness, and reads the keys from Redis. Counting comes second so that it
   * overlaps the round trip, unless a rule has a threshold: then the count decides whether this read makes a
   * copy.
   */
  #countAndRead(request: Request, lookups: KeyLookup[]): Promise<unknown> {
    const { hotness, clock } = this.#deps
    const { preload, signal } = request.call
    const count = () => {
      const now = clock.now()
      if (!preload) for (const lookup of lookups) hotness.read(lookup.key, 'entry', false, undefined, now)
    }
    const { hasThresholds } = hotness.eligibility
    if (hasThresholds) count()
    const result = this.#readStore(request, lookups)
    if (!hasThresholds) count()
    return request.published(unlessAborted(result, signal))
  }

  /**
   * Reads the keys from Redis. It first waits for this instance's own writes to them, and for the journal to
   * finish the invalidations of any instance that died. A key that may be held is read as a fill.
   */
  #readStore(request: Request, lookups: KeyLookup[]): Promise<unknown> {
    const { reader, states, journal, runner, copies } = this.#deps
    const { preload, settings } = request.call
    if (this.#bypasses(request.call)) return this.#bypass(request, lookups)
    request.arrivedAt = runner.loads.logicalTime
    const read = (some: KeyLookup[], next: () => unknown) => {
      if (!preload)
        for (const lookup of some) lookup.fill = copies.read(lookup.key, lookup.name, settings.refreshMs)
      return reader.read(some, () => {
        this.#takeFound(request, some)
        return next()
      })
    }
    const readAll = () => {
      const next = () => this.#loadMisses(request)
      if (lookups.length < 2 * EAGER_KEYS) return read(lookups, next)
      // Redis reads one half while the other is being prepared or decoded.
      const halves = [lookups.slice(0, lookups.length >> 1), lookups.slice(lookups.length >> 1)]
      return Promise.all(halves.map((half) => read(half, () => {}))).then(next)
    }
    const [recovering, writing] = [journal.watch(), states.before(lookups)]
    return recovering || writing ? Promise.all([recovering, writing]).then(readAll) : readAll()
  }

  /** Whether the call runs its own loader, and stores and shares nothing. */
  #bypasses({ loader, preload }: Call): boolean {
    return !preload && (this.#deps.isBypassed() || (loader !== undefined && isInsideWrite()))
  }

  /**
   * Runs the loader of a key that was built from an object, since callers who mean different things all get that
   * key. It does not throw, because the same text can also come from a request's URL.
   */
  #loadUnshared(request: Request, lookups: KeyLookup[]): Promise<unknown> {
    if (!this.#hasReportedKey) {
      const message =
        'A key contains [object Object] or [object Promise], so it is not cached. Build it from an id, and await that'
      this.#deps.events.fail('INVALID_OPTION', message)
    }
    this.#hasReportedKey = true
    return request.published(unlessAborted(this.#bypass(request, lookups), request.call.signal))
  }

  /** Even these values pass through the codec, so that switching the cache off changes no type. */
  async #bypass(request: Request, lookups: KeyLookup[]): Promise<unknown> {
    const { runner, codec } = this.#deps
    if (request.call.loader === undefined) return request.result
    for (const lookup of lookups) request.setOutcome(lookup, 'load')
    const payloads = await loadDirectly(runner, request.call, lookups)
    for (const lookup of lookups) request.putOwn(lookup, codec.decode(payloads.get(lookup.key) as Buffer))
    return request.result
  }

  /**
   * Gives the request the values that can be served, notes the other keys as misses, and starts a background
   * refresh of the entries that are due for one.
   */
  #takeFound(request: Request, lookups: KeyLookup[]): void {
    const { store, runner, hotness, coherence, codec, clock } = this.#deps
    const { call } = request
    const localNow = clock.now()
    let refresh: Batch | undefined
    const decoded =
      lookups.length > 1
        ? codec.decodeSmall(lookups.map(({ held, entry }) => (held ? undefined : entry)))
        : undefined
    for (let index = 0; index < lookups.length; index++) {
      const lookup = lookups[index] as KeyLookup
      const { entry } = lookup
      request.setOutcome(lookup, lookup.awaited === undefined ? 'redis' : 'shared')
      const now = entry ? localNow + store.offsetOf(lookup.name) : 0
      const isFresh = entry?.hasValue === true && now < entry.expiresAt
      const staleReason =
        isFresh || !entry ? undefined : staleReasonOf(entry, lookup.awaited, now, call.settings.staleMs)
      const isUsable = isFresh || staleReason === 'awaited' || (staleReason === 'failing' && !call.preload)
      if (!entry || !isUsable || !this.#takeStored(request, lookup, decoded?.[index])) {
        request.miss(lookup)
        continue
      }
      const isDue = isFresh
        ? now >= refreshDue(entry, call.settings.refreshMs)
        : staleReason === 'failing' && now >= entry.leaseEnd
      if (isDue && !runner.loads.has(lookup.name)) {
        refresh ??= runner.newBatch(call, true)
        runner.loads.add(refresh.add(lookup))
      }
      if (call.preload) continue
      if (staleReason === 'failing') request.setOutcome(lookup, 'stale')
      this.totals[staleReason === 'failing' ? 'staleHits' : 'redisHits']++
      hotness.served(lookup.key, lookup.bytes?.length ?? 0)
      if (!lookup.fill) coherence.refusals.isBig(lookup.key, ENTRY, lookup.bytes?.length ?? 0)
    }
    if (refresh) void this.#load(refresh)
  }

  #loadMisses(request: Request): unknown {
    const misses = request.takeMisses()
    if (misses === undefined || request.call.loader === undefined) return request.result
    return this.#deps.runner.limiter
      .releaseDuring(this.#joinOrLoad(request, misses))
      .then((again) => (again.length > 0 ? this.#readStore(request, again) : request.result))
  }

  /**
   * Gets the missing keys from loads, new or joined. It resolves to the keys that must be read from Redis
   * again.
   */
  async #joinOrLoad(request: Request, misses: KeyLookup[]): Promise<KeyLookup[]> {
    const { runner, clock } = this.#deps
    const { call, arrivedAt } = request
    const { settings, signal, preload } = call
    const waitedMs = request.waitedMs(clock.now())
    const own = runner.newBatch(call, false)
    const waits = new Map<KeyLookup, Load>()
    for (const lookup of misses)
      waits.set(lookup, runner.loads.joinable(lookup, arrivedAt) ?? runner.loads.add(own.add(lookup)))
    for (const [lookup, { batch }] of waits) request.setOutcome(lookup, batch === own ? 'load' : 'shared')
    const endWait = watchWait(waits, own)
    const removals = [...new Set(Array.from(waits.values(), ({ batch }) => batch))].map((one) =>
      one.addCaller(arrivedAt),
    )
    const listener = signal && addAbortListener(signal, () => removals.map((removeCaller) => removeCaller()))
    if (own.loads.length > 0) void this.#load(own)

    const failed = new Map<KeyLookup, unknown>()
    const again: KeyLookup[] = []
    try {
      if (Number.isFinite(settings.slowMs) && !preload) await this.#serveStaleIfSlow(request, waits, waitedMs)
      for (const [lookup, load] of waits) {
        const outcome = (await load.outcome) ?? (load.batch === own ? await load.lateOutcome : undefined)
        signal?.throwIfAborted()
        if (preload && load.failure) throw redisFailure('store an entry', load.failure)
        if (outcome && 'error' in outcome) failed.set(lookup, outcome.error)
        else if (!this.#takeAnswer(request, lookup, outcome))
          again.push(lookup.again(load.isWaiting ? load.holder : undefined))
      }
    } finally {
      listener?.[Symbol.dispose]()
      endWait?.()
    }
    if (failed.size > 0) await this.#serveStaleIfError(request, failed)
    return again
  }

  /** Settles every load of the batch. It never rejects. */
  async #load(batch: Batch): Promise<void> {
    const { runner, coherence } = this.#deps
    try {
      await runner.applyBloomFilter(batch)
      await runner.claim(batch)
      if (batch.loads.length === 0) return
      // A claim is a lock, so the loader must not read copies from before it. If it built on a stale copy,
      // the result would be stored for a whole TTL.
      if (batch.claimed.length > 0) await coherence.catchUp()
      else coherence.fence.raise()
      const loaded = await runner.run(batch)
      await runner.store(batch, loaded)
      for (const one of loaded) this.#hold(batch, one)
    } catch (error) {
      await runner.fail(batch, error)
    }
  }

  /** The value that was just stored becomes the copy, and the callers' answer. */
  #hold({ token, call }: Batch, { load, value, until }: Loaded): void {
    const { copies, runner } = this.#deps
    if (!load.failure && !call.preload && value.freshMs > 0) {
      copies.holdStored(
        load.lookup.key,
        { token, ...value },
        call.settings.refreshMs,
        load.lookup.fill?.placement,
      )
    }
    runner.loads.settle(load, { payload: value.payload, until })
  }

  #takeAnswer(request: Request, lookup: KeyLookup, answer: Answer | undefined): boolean {
    if (answer === undefined || request.arrivedAt >= answer.until) return false
    if ('ruledOutBy' in answer) {
      request.setOutcome(lookup, 'redis')
      return answer.ruledOutBy === request.call.bloom?.filter
    }
    // Even the caller whose loader ran gets a decoded value, so that it is the same on every tier.
    request.putOwn(lookup, this.#deps.codec.decode(answer.payload))
    return true
  }

  /**
   * Implements `staleIfSlow`. Keys that get an expired value are removed from `waits`, and their loads
   * continue in the background.
   */
  async #serveStaleIfSlow(request: Request, waits: Map<KeyLookup, Load>, waitedMs: number): Promise<void> {
    const { slowMs, keptMs } = request.call.settings
    const expired = [...waits].filter(([lookup]) => lookup.entry?.hasValue)
    const ended = Promise.all(expired.map(([, load]) => load.outcome))
    const slow = deferred()
    const cancel = this.#deps.store.schedule(Math.max(slowMs - waitedMs, 0), slow.resolve, true)
    if (await Promise.race([ended, slow.promise]).finally(cancel)) return
    const taken = await this.#takeExpired(
      request,
      expired.map(([lookup]) => lookup),
      keptMs,
    )
    for (const lookup of taken) {
      waits.get(lookup)?.batch.continueInBackground()
      waits.delete(lookup)
    }
  }

  /** Implements `staleIfError`. It throws the error of the first key that has no expired value to serve. */
  async #serveStaleIfError(request: Request, failed: Map<KeyLookup, unknown>): Promise<void> {
    const { settings, preload } = request.call
    const [cause] = failed.values()
    if (settings.staleMs === 0 || preload) throw cause
    for (const lookup of await this.#takeExpired(request, [...failed.keys()], settings.staleMs))
      failed.delete(lookup)
    for (const error of failed.values()) throw error
    this.#deps.events.fail('STALE_SERVED', 'A load failed, so an expired value was served', cause)
  }

  /**
   * Serves the values that expired less than `withinMs` ago, and resolves to their lookups. It reads Redis
   * again, so that a value that was invalidated during the load is not served.
   */
  async #takeExpired(request: Request, earlier: KeyLookup[], withinMs: number): Promise<KeyLookup[]> {
    const { store, reader, states } = this.#deps
    const lookups = earlier.map((lookup) => lookup.again())
    await states.before(lookups)
    await reader.read(lookups, () => {})
    const taken = earlier.filter((_, index) => {
      const lookup = lookups[index] as KeyLookup
      return (
        isUsableWithin(lookup.entry, store.now(lookup.name), withinMs) && this.#takeStored(request, lookup)
      )
    })
    for (const lookup of taken) request.setOutcome(lookup, 'stale')
    this.totals.staleHits += taken.length
    return taken
  }

  #takeStored(request: Request, lookup: KeyLookup, decoded?: unknown): boolean {
    const { held, entry } = lookup
    try {
      if (held) request.put(lookup, held.take(request.call.settings.frozen))
      else
        request.putOwn(lookup, decoded ?? this.#deps.codec.decode(lookup.bytes as Buffer, entry?.payloadAt))
      return true
    } catch (error) {
      this.#deps.reader.discard(lookup, error)
      return false
    }
  }
}
