import { repeating } from '../../base/background.js'
import type { Clock } from '../../base/clock.js'
import { HotkeepError } from '../../base/errors.js'
import type { Events } from '../../base/events.js'
import type { Codec } from '../../codec/codec.js'
import type { Stamp } from '../../codec/envelope.js'
import type { Links } from '../../coherence/links.js'
import { publishLoad } from '../../protocol/diagnostics.js'
import { mayHaveCopies } from '../../protocol/keys.js'
import type { Call } from '../call.js'
import type { Closing } from '../closing.js'
import { OverloadError } from '../errors.js'
import { recentFailures } from '../freshness.js'
import { lifetimeOf, longestLifeOf } from '../lifetime.js'
import { EXPIRED_CLAIM_TTL_MS, type Value } from '../store/claims.js'
import { KEYS_PER_SCRIPT, LEASE_MS, RENEW_MS } from '../store/limits.js'
import type { EntryStore } from '../store/store.js'
import { claimToken } from '../store/token.js'
import { isCurrent, stampsOf } from '../store/versions.js'
import { Batch } from './batch.js'
import { Decisions } from './context.js'
import type { Fallback } from './fallback.js'
import type { LoadLimiter, Slot } from './limiter.js'
import type { Load, Outcome } from './load.js'
import { Loads } from './loads.js'

/** The most that an entry lasts if Redis could not say whether a sweep was running during its load. */
const SWEEP_UNKNOWN_TTL_MS = 10_000

/** The loader's result for one key. */
export interface Loaded {
  load: Load
  value: Value
  /** The ids of the versions that the loader added, and that the value has no stamps for yet. */
  added: string[]
  /** Only callers who arrived before this logical time get the value. */
  until: number
}

export interface RunnerDeps {
  store: EntryStore
  limiter: LoadLimiter
  fallback: Fallback
  links: Pick<Links, 'of'>
  codec: Codec
  events: Events
  clock: Clock
  closing: Closing
}

/**
 * Runs the steps of a batch: Bloom filter, claim, loader and store. `Entries` calls them in that order. It
 * also handles a batch that fails, times out or loses all its callers.
 */
export class Runner {
  readonly totals = {
    loads: 0,
    loadErrors: 0,
    refreshes: 0,
    unclaimedLoads: 0,
    overloads: 0,
    bloomRejections: 0,
  }
  readonly loads: Loads
  readonly limiter: LoadLimiter
  readonly #deps: RunnerDeps

  constructor(deps: RunnerDeps) {
    this.#deps = deps
    this.limiter = deps.limiter
    this.loads = new Loads(deps.store.claims)
  }

  newBatch(call: Call, isRefresh: boolean): Batch {
    return new Batch(call, isRefresh, this.#onNoCallers)
  }

  /** Ends the loads that the call's Bloom filter rules out. */
  async applyBloomFilter(batch: Batch): Promise<void> {
    const { bloom } = batch.call
    const asked = bloom
      ? batch.loads.filter(({ failure, lookup }) => !failure && !lookup.entry?.hasValue)
      : []
    if (!bloom || asked.length === 0) return
    const answer = { ruledOutBy: bloom.filter, until: ++this.loads.logicalTime }
    const mayExist = await bloom.filter.mightHave(asked.map(({ lookup }) => bloom.idOf(lookup.key)))
    const absent = new Set(asked.filter((_, index) => !mayExist[index]))
    for (const load of absent) this.loads.settle(load, answer)
    this.totals.bloomRejections += absent.size
    batch.loads = batch.loads.filter((load) => !absent.has(load))
  }

  /**
   * Reads the current versions of the keys' tags and family, and asks for the claims. The batch keeps the
   * keys that this instance has to load: those that it has claimed, and those for which Redis failed. The
   * others are settled, or left waiting for another holder.
   */
  async claim(batch: Batch): Promise<void> {
    const { store, fallback } = this.#deps
    const hasNoFailure = ({ failure }: Load) => !failure
    const lookups = batch.loads.filter(hasNoFailure).map(({ lookup }) => lookup)
    batch.versions = await store.stamp(lookups, longestLifeOf(batch.call.settings))
    for (const load of batch.loads.filter(hasNoFailure))
      this.#stamp(load, stampsOf(load.lookup.versions, batch.versions))
    const asking: Load[] = []
    for (const load of batch.loads.filter(hasNoFailure)) {
      // A version key can be read before its entry, on another node or connection. So a claim or value that
      // was written in between looks out of date. It is read again, not replaced (P7).
      const { mismatch } = load.lookup
      if (mismatch && isCurrent(mismatch, batch.versions)) this.loads.settle(load, undefined)
      else asking.push(load)
    }
    if (asking.length > 0) batch.loadStart = await store.beginLoad(() => this.#requestClaims(batch, asking))
    batch.claimed = batch.loads.filter(({ holder }) => holder === batch.token)
    batch.loads = batch.loads.filter(
      (load) => load.holder === batch.token || (load.failure && this.#runsUnclaimed(batch, load)),
    )
    if (batch.claimed.length === 0) return
    fallback.fence()
    batch.throwIfAborted()
    this.#keepClaims(batch)
  }

  /** Calls the loader, under the concurrency limit and `loadTimeout`. */
  async run(batch: Batch): Promise<Loaded[]> {
    batch.throwIfAborted()
    const slot = await this.limiter.acquire(batch)
    const loading = this.#callLoader(batch, slot)
    const onTimeout = () => this.#timeOut(batch, slot, loading)
    const cancel = this.#deps.store.schedule(batch.call.settings.loadTimeoutMs, onTimeout, !batch.isRefresh)
    return loading.finally(() => {
      cancel()
      this.limiter.release(slot)
    })
  }

  /** Stores what was claimed. It never rejects: the callers get the values either way. */
  async store(batch: Batch, loaded: Loaded[]): Promise<void> {
    const { store, fallback, events, closing } = this.#deps
    const claimed = loaded.filter(({ load }) => !load.failure)
    const put = async () => {
      const overtaken = await this.#stampAdded(batch, claimed)
      const values = claimed.filter(({ load }) => !overtaken.has(load)).map(({ value }) => value)
      await store.put(batch.token, values, batch.versions, longestLifeOf(batch.call.settings))
      if (overtaken.size > 0) await store.claims.release(batch.token, [...overtaken])
    }
    if (claimed.length > 0) {
      await closing.waitFor(put()).catch((error: Error) => {
        events.fail('STORE_FAILED', 'A loaded value was not stored', error)
        for (const { load } of claimed) load.failure = error
        void store.claims.release(batch.token, batch.claimed)
      })
    }
    batch.end()
    for (const { load, value, added } of loaded) fallback.end(load, { ...value, isTagged: added.length > 0 })
  }

  /**
   * Passes the error to this instance's waiting callers, and does not cache it. If an expired value can be
   * served in the meantime, further loads of these keys back off across the fleet.
   */
  async fail(batch: Batch, error: unknown): Promise<void> {
    const { store, events, closing } = this.#deps
    if (error instanceof OverloadError) this.totals.overloads++
    if (batch.isInBackground && !closing.isClosed) events.fail('REFRESH_FAILED', 'A refresh failed', error)
    const pauses = batch.isRefresh || (batch.call.settings.staleMs > 0 && !batch.hasEnded)
    batch.end()
    await store.claims[pauses ? 'backOff' : 'release'](batch.token, batch.claimed)
    this.#settleAll(batch, { error })
  }

  #stamp(load: Load, stamps: readonly Stamp[] | Error): void {
    if (stamps instanceof Error) load.failure = stamps
    else load.stamps = stamps
  }

  /** Resolves to whether any claim was granted. */
  async #requestClaims(batch: Batch, asking: Load[]): Promise<boolean> {
    const { store, links } = this.#deps
    const failures = asking.reduce(
      (most, { lookup }) => Math.max(most, recentFailures(lookup.entry, store.now(lookup.name))),
      0,
    )
    batch.token = claimToken(asking.length > KEYS_PER_SCRIPT, failures)
    // This is checked before the claim is sent, as a link that comes up later could have missed the wake-up.
    const canBeWoken = asking.every(({ name }) => mayHaveCopies(name) && links.of(name)?.isServing)
    const options = { waits: !batch.isRefresh, longestMs: batch.call.settings.loadTimeoutMs }
    const waits = new Map<string, { loads: Load[]; leftMs: number }>()
    await store.claims.claim(batch.token, asking, options, (load, reply) => {
      if (reply === 'granted') load.holder = batch.token
      else if (reply instanceof Error) load.failure = reply
      else if (reply === 'changed' || batch.isRefresh) this.loads.settle(load, undefined)
      else {
        const wait = waits.get(reply.holder) ?? { loads: [], leftMs: reply.leftMs }
        wait.loads.push(load)
        waits.set(reply.holder, wait)
        this.loads.wait(load, reply.holder)
      }
    })
    for (const [holder, { loads, leftMs }] of waits) this.loads.watch(loads, holder, leftMs, canBeWoken)
    return asking.some(({ holder }) => holder === batch.token)
  }

  #runsUnclaimed({ isRefresh, call, arrivedAt }: Batch, load: Load): boolean {
    const skips = isRefresh || call.preload
    const shared = skips ? undefined : this.#deps.fallback.share(load, arrivedAt)
    if (!skips && shared === undefined) return true
    this.loads.remove(load)
    void Promise.resolve(shared).then(load.resolve)
    return false
  }

  /**
   * Renews the claims, and extends the version keys, until the batch ends. Each extension is several times as
   * long as the load has taken so far, so a long load needs few.
   */
  #keepClaims(batch: Batch): void {
    const { store, clock, closing } = this.#deps
    const startedAt = clock.now()
    const renew = () => {
      const isShort = batch.versionsUntil < clock.now() + LEASE_MS
      const versions = isShort && this.#keepVersions(batch, LEASE_MS + 4 * (clock.now() - startedAt))
      return Promise.all([store.claims.renew(batch.token, batch.claimed), versions])
    }
    const expire = () => this.#expire(batch)
    closing.hooks.add(expire)
    if (store.isShared) batch.onEnd.push(repeating(RENEW_MS, renew))
    batch.onEnd.push(() => closing.hooks.delete(expire))
  }

  #keepVersions(batch: Batch, ms: number): Promise<void> {
    const versions = [...batch.versions.values()].flatMap((version) => ('until' in version ? version : []))
    return this.#deps.store.keep(versions.map((version) => [version, ms]))
  }

  async #callLoader(batch: Batch, slot: Slot): Promise<Loaded[]> {
    const { fallback, codec, clock } = this.#deps
    const { call, loads, loadStart } = batch
    batch.throwIfAborted()
    const logicalTime = this.loads.closeToNewCallers(loads)
    for (const load of loads) if (load.failure) fallback.begin(load)
    this.totals.loads++
    if (batch.isRefresh) this.totals.refreshes++
    if (loads.some(({ failure }) => failure)) this.totals.unclaimedLoads++
    try {
      const keys = loads.map(({ lookup }) => lookup.key)
      const decisions = new Decisions(keys, batch, clock)
      const run = () => this.limiter.run(slot, logicalTime, () => call.load(keys, decisions))
      const results = await publishLoad(keys, batch.isRefresh, run)
      return loads.map((load, index) => {
        const { name, lookup } = load
        const { isStored = true, expiresAt, tags = [] } = decisions.of(lookup.key) ?? {}
        const chosenMs = isStored ? expiresAt && Math.max(Math.floor(expiresAt - clock.now()), 0) : 0
        const { freshMs, keyMs } = lifetimeOf(results[index], call.settings, chosenMs)
        const maxMs = loadStart?.isSweepKnown === false ? SWEEP_UNKNOWN_TTL_MS : Number.POSITIVE_INFINITY
        const lifetime = { freshMs: Math.min(freshMs, maxMs), keyMs: Math.min(keyMs, maxMs) }
        const stamps = loadStart?.sweep ? [...load.stamps, loadStart.sweep] : load.stamps
        const added = [...tags].filter((id) => !lookup.versions.includes(id))
        // The claim does not carry the stamps of added tags or of a sweep. So a caller who joined after the
        // loader began must read Redis again, where those stamps are checked.
        const until = added.length > 0 || loadStart?.sweep ? logicalTime : Number.POSITIVE_INFINITY
        return {
          load,
          value: { name, stamps, payload: codec.encode(results[index]), ...lifetime },
          added,
          until,
        }
      })
    } catch (error) {
      this.totals.loadErrors++
      throw error
    }
  }

  /** Stamps the values with the tags that the loader added. Resolves to the loads that an invalidation may have overtaken. */
  async #stampAdded({ loadStart, versions }: Batch, loaded: Loaded[]): Promise<Set<Load>> {
    const overtaken = new Set<Load>()
    const ids = new Set(loaded.flatMap(({ added }) => added))
    if (ids.size === 0 || !loadStart) return overtaken
    const late = await this.#deps.store.stampAddedTags(ids, loadStart)
    for (const [id, version] of late) versions.set(id, version)
    for (const { load, value, added } of loaded) {
      const stamps = stampsOf(added, late)
      if (stamps instanceof Error) {
        overtaken.add(load)
        value.freshMs = 0
      } else value.stamps = [...value.stamps, ...stamps]
    }
    return overtaken
  }

  /**
   * Lets other callers take the keys over. The caller who started the load still gets what the loader
   * returns.
   */
  #timeOut(batch: Batch, slot: Slot, loading: Promise<Loaded[]>): void {
    const { settings, preload } = batch.call
    const error = new HotkeepError(
      'LOAD_TIMEOUT',
      `A loader has run for ${settings.loadTimeoutMs} ms (loadTimeout)`,
    )
    for (const [index, load] of batch.loads.entries()) {
      const late = loading.then(
        (loaded): Outcome => ({
          payload: (loaded[index] as Loaded).value.payload,
          until: Number.POSITIVE_INFINITY,
        }),
        (error: unknown) => ({ error }),
      )
      load.lateOutcome = preload === 'scheduled' ? Promise.resolve({ error }) : late
    }
    this.#deps.events.emit('error', error)
    this.limiter.release(slot)
    this.#abandon(batch, error)
  }

  readonly #onNoCallers = (batch: Batch): void =>
    this.#abandon(batch, new DOMException('No caller is waiting', 'AbortError'))

  #abandon(batch: Batch, reason: unknown): void {
    if (batch.hasEnded) return
    void this.#expire(batch)
    this.#settleAll(batch, undefined)
    batch.abort(reason)
  }

  /**
   * Expires the claims, so that others stop waiting. The batch can still store if nobody has taken over by
   * then.
   */
  #expire(batch: Batch): Promise<unknown> {
    batch.end()
    return Promise.all([
      this.#deps.store.claims.expire(batch.token, batch.claimed),
      this.#keepVersions(batch, EXPIRED_CLAIM_TTL_MS),
    ])
  }

  #settleAll(batch: Batch, outcome: Outcome): void {
    for (const load of batch.loads) {
      this.#deps.fallback.end(load)
      this.loads.settle(load, outcome)
    }
  }
}
