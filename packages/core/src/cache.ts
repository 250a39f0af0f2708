import { randomBytes, randomInt } from 'node:crypto'
import { type Clock, systemClock } from './base/clock.js'
import { withDeadline } from './base/deadline.js'
import { OptionError } from './base/errors.js'
import { Events, type HotCacheEvents, type Listener } from './base/events.js'
import { type DropIn, dropIn } from './client/drop-in.js'
import type { Frozen } from './codec/cached.js'
import { Coherence } from './coherence/coherence.js'
import { type Client, checkClient, type Redis, WRAPPED } from './driver/client.js'
import { Topology } from './driver/topology.js'
import { Fleet, type FleetStats } from './fleet/fleet.js'
import { Hotness, SPARE_COUNTERS } from './hotness/hotness.js'
import { Policy } from './hotness/policy.js'
import { type Explanation, Insight, type KeyReport, type Stats } from './insight.js'
import { CacheAside } from './loader/cache-aside.js'
import { type EntryStats, Parts } from './loader/parts.js'
import { LocalTier } from './local/tier.js'
import { type HotCacheOptions, parseOptions } from './options.js'
import { keyId } from './protocol/keys.js'

/** How long `ready` waits for the caller's own connection to answer. */
const CHECK_MS = 1000

/** Wraps a client of ioredis or iovalkey: a `Redis`, plain or with Sentinel, or a `Cluster`. */
export function createHotCache<C extends Client>(client: C, options: HotCacheOptions = {}): HotCache<C> {
  return new HotCache(client, options, systemClock)
}

export class HotCache<C extends Client = Redis> extends CacheAside {
  /** Use it wherever you used the client that you passed in. */
  readonly client: C
  readonly #events: Events
  readonly #entries: Parts
  readonly #topology: Topology
  readonly #hotness: Hotness
  readonly #coherence: Coherence
  readonly #insight: Insight
  readonly #fleet: Fleet
  readonly #dropIn: DropIn<C>
  #closing: Promise<void> | undefined

  /** Use `createHotCache`. */
  constructor(client: C, options: HotCacheOptions, clock: Clock) {
    checkClient(client)
    if (WRAPPED in client)
      throw new OptionError('the client', "the plain client, not another cache's", client)
    const settings = parseOptions(options)
    const base = { ...settings, clock, events: new Events(), instance: randomBytes(8).toString('hex') }
    const topology = new Topology(client)
    const policy = new Policy(settings.rules, settings.mode)
    const capacity = settings.limits.maxEntries + SPARE_COUNTERS
    const hotness = new Hotness({ ...base, policy, capacity, seed: randomInt(2 ** 32) })
    const tier = new LocalTier({ ...base, hotness, seed: randomInt(2 ** 32) })
    const coherence = new Coherence({ ...base, topology, tier })
    const parts = { ...base, topology, policy, hotness, tier, coherence }
    const entries = new Parts(parts)

    super(entries)
    this.#events = base.events
    this.#entries = entries
    this.#topology = topology
    this.#hotness = hotness
    this.#coherence = coherence
    this.#dropIn = dropIn(client, parts)
    this.client = this.#dropIn.client
    this.#insight = new Insight({ ...parts, clientObstacle: this.#dropIn.obstacle })
    this.#fleet = new Fleet({
      ...parts,
      stats: () => this.stats(),
      invalidate: (ids) => this.invalidate(ids),
    })
    coherence.links.start()
  }

  /**
   * `JSON.parse` of a string key, deep-frozen; null if there is no such key. Where a rule matches the key, a copy is
   * parsed once, and all callers share the result.
   */
  getJson<T = unknown>(key: string | Buffer): Promise<Frozen<T> | null> {
    if (typeof key !== 'string' && !Buffer.isBuffer(key)) return Promise.reject(badKey(key))
    return this.#dropIn.getJson(key) as Promise<Frozen<T> | null>
  }

  /** Counts one access to any string, such as a user or an address. Returns whether it is hot. */
  record(key: string | Buffer): boolean {
    return this.#hotness.read(idOf(key), 'record')
  }

  /** Counts nothing. */
  isHot(key: string | Buffer): boolean {
    return this.#insight.isHot(idOf(key))
  }

  /** Hottest first. */
  hotKeys(): KeyReport[] {
    return this.#insight.hotKeys()
  }

  /** A key's rule and rate, whether it is held, and why. */
  explain(key: string | Buffer): Explanation {
    return this.#insight.explain(idOf(key))
  }

  /** Counts since the cache was created, and the state of its links. */
  stats(): Stats & EntryStats & FleetStats {
    return { ...this.#insight.stats(), ...this.#entries.stats(), ...this.#fleet.stats() }
  }

  /** Resolves when every read that starts later will be at least as new as Redis is now. For locks taken elsewhere. */
  async sync(): Promise<void> {
    this.#coherence.fence.raise()
  }

  /** Resolves when local serving has begun. Rejects with the cause if it cannot, within 10 s. Reads work without it. */
  async ready(): Promise<void> {
    const { links } = this.#coherence
    await links.ready()
    // A caller's connection that is busy or blocked is checked later, and one that is on another server fails the link.
    await withDeadline(this.#dropIn.prepare(), CHECK_MS, 'the client').catch(() => {})
    await links.ready()
  }

  /** Closes the SDK's own connections and timers. Your client stays open, and `client` passes everything to it. */
  close(): Promise<void> {
    this.#closing ??= this.#close()
    return this.#closing
  }

  on<Name extends keyof HotCacheEvents>(name: Name, listener: Listener<Name>): this {
    this.#events.on(name, listener)
    return this
  }

  once<Name extends keyof HotCacheEvents>(name: Name, listener: Listener<Name>): this {
    this.#events.once(name, listener)
    return this
  }

  off<Name extends keyof HotCacheEvents>(name: Name, listener: Listener<Name>): this {
    this.#events.off(name, listener)
    return this
  }

  async #close(): Promise<void> {
    this.#dropIn.close()
    this.#fleet.close()
    this.#hotness.close()
    await this.#entries.close()
    const closing = this.#coherence.close()
    this.#topology.close()
    await closing
  }
}

function idOf(key: unknown): string {
  if (typeof key === 'string' || Buffer.isBuffer(key)) return keyId(key)
  throw badKey(key)
}

function badKey(key: unknown): OptionError {
  return new OptionError('key', 'a string or a Buffer', key)
}
