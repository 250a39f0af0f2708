import type { Clock } from '../base/clock.js'
import { withDeadline } from '../base/deadline.js'
import type { Events } from '../base/events.js'
import type { Codec } from '../codec/codec.js'
import type { Coherence } from '../coherence/coherence.js'
import { Commands } from '../driver/commands.js'
import { Reads } from '../driver/reads.js'
import type { Topology } from '../driver/topology.js'
import type { Hotness } from '../hotness/hotness.js'
import type { LocalTier } from '../local/tier.js'
import { entryName } from '../protocol/keys.js'
import { Announcer } from './announcer.js'
import { Claims } from './claims.js'
import { EntryCopies } from './copies.js'
import { closedError } from './errors.js'
import { Fallback } from './fallback.js'
import { Gate } from './gate.js'
import { RESERVED } from './keys.js'
import { Loads } from './load.js'
import type { CacheAsideSettings } from './options.js'
import { OwnWrites } from './own-writes.js'
import { Unconfirmed } from './unconfirmed.js'

/** How long `close` waits for the writes of `invalidateAfter`. */
const APP_WRITES_MS = 10_000

/** What entries need from the rest of the cache. */
export interface Surroundings {
  app: string
  topology: Topology
  tier: LocalTier
  hotness: Hotness
  coherence: Coherence
  events: Events
  clock: Clock
  maxStaleMs: number
  entries: CacheAsideSettings
}

export interface LoaderTotals {
  /** Reads of entries that Redis answered. */
  redisHits: number
  /** Calls of a loader, refreshes included. A batch is one call. */
  loads: number
  /** Those that threw, or returned what cannot be cached. */
  loadErrors: number
  /** Those made in the background, by `refreshAfter` or `keepFresh`. */
  refreshes: number
  /** Those made without a claim, because Redis gave none. */
  unclaimedLoads: number
  /** Loads refused with `OverloadError`. */
  overloads: number
  /** Expired values served under `staleIfError`. */
  staleHits: number
  /** Loads that a Bloom filter spared. */
  bloomRejections: number
}

export interface EntryStats extends LoaderTotals {
  /** Loader calls under way, and waiting for their turn. */
  runningLoads: number
  queuedLoads: number
  /** Nodes that count as down, so that reads go straight to the loader. */
  openBreakers: number
  /** Keys and prefixes whose invalidation is still being tried. */
  unconfirmedInvalidations: number
}

/** The state that one cache's calls on entries share. */
export class Parts {
  readonly totals: LoaderTotals = {
    redisHits: 0,
    loads: 0,
    loadErrors: 0,
    refreshes: 0,
    unclaimedLoads: 0,
    overloads: 0,
    staleHits: 0,
    bloomRejections: 0,
  }
  readonly tier: LocalTier
  readonly hotness: Hotness
  readonly coherence: Coherence
  readonly events: Events
  readonly clock: Clock
  readonly codec: Codec
  readonly commands: Commands
  readonly reads: Reads
  readonly announcer: Announcer
  readonly claims: Claims
  readonly copies: EntryCopies
  readonly gate: Gate
  readonly fallback: Fallback
  readonly writes: OwnWrites
  readonly loads = new Loads()
  readonly unconfirmed = new Unconfirmed()
  /** Last steps that `close` takes, and waits for, while Redis can still be reached. */
  readonly beforeClose = new Set<() => unknown>()
  /** An entry's name is this, then its key. */
  readonly prefix: string
  closed = false
  #isClosing = false
  readonly #appWrites = new Set<Promise<unknown>>()

  constructor(around: Surroundings) {
    const { maxConcurrent, maxQueued, redisTimeoutMs, codec } = around.entries
    this.tier = around.tier
    this.hotness = around.hotness
    this.coherence = around.coherence
    this.events = around.events
    this.clock = around.clock
    this.prefix = entryName(around.app, '')
    this.codec = codec
    this.commands = new Commands(around.topology, this.clock, this.events, redisTimeoutMs)
    this.reads = new Reads(this.commands)
    this.announcer = new Announcer(this.commands, this.tier, this.events)
    this.claims = new Claims(this.commands, this.announcer, Math.random)
    this.writes = new OwnWrites(this.tier)
    this.copies = new EntryCopies({
      ...this,
      isUnsettled: (name) => this.writes.has(name) || this.unconfirmed.has(name),
    })
    this.gate = new Gate(maxConcurrent, maxQueued)
    this.fallback = new Fallback(this.clock, this.hotness, around.maxStaleMs)
    const reserved = this.prefix + RESERVED
    this.tier.onDrop((name) => {
      this.loads.onDrop(name)
      if (name === undefined) this.fallback.forgetAll()
      else if (name.startsWith(reserved)) this.fallback.forgetTagged()
      else this.fallback.forget(name)
    })
  }

  stats(): EntryStats {
    return {
      ...this.totals,
      runningLoads: this.gate.running,
      queuedLoads: this.gate.queued,
      openBreakers: this.commands.openBreakers,
      unconfirmedInvalidations: this.unconfirmed.size,
    }
  }

  checkOpen(): void {
    if (this.closed) throw closedError()
  }

  /** Makes `close` wait for `work`, a write that is under way. */
  async finishing<Result>(work: Promise<Result>): Promise<Result> {
    const finish = () => work
    this.beforeClose.add(finish)
    try {
      return await work
    } finally {
      this.beforeClose.delete(finish)
    }
  }

  /** Keeps the cache open, within a limit, until `work` has ended: a write of the app's, and then its invalidation. */
  async closeAfter<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#isClosing) throw closedError()
    const running = work()
    this.#appWrites.add(running)
    return running.finally(() => this.#appWrites.delete(running))
  }

  async close(): Promise<void> {
    this.#isClosing = true
    if (this.#appWrites.size > 0) {
      await withDeadline(Promise.allSettled(this.#appWrites), APP_WRITES_MS, 'a write').catch(() => {})
    }
    this.closed = true
    await Promise.allSettled([...this.beforeClose].map(async (step) => step()))
    this.commands.close()
    this.loads.onDrop(undefined)
  }
}
