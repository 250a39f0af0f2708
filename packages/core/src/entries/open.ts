import type { Clock } from '../base/clock.js'
import type { Events } from '../base/events.js'
import type { Coherence } from '../coherence/coherence.js'
import type { Topology } from '../driver/topology.js'
import type { Hotness } from '../hotness/hotness.js'
import type { Policy } from '../hotness/policy.js'
import type { LocalTier } from '../local/tier.js'
import { entryName } from '../protocol/keys.js'
import { Closing } from './closing.js'
import { EntryCopies } from './copies.js'
import { Entries } from './entries.js'
import { Filters } from './filters/filters.js'
import { Inspector } from './inspect.js'
import { RESERVED } from './keys.js'
import { Fallback } from './load/fallback.js'
import { LoadLimiter } from './load/limiter.js'
import { Runner } from './load/runner.js'
import type { CacheAsideSettings } from './options.js'
import { Preloader } from './preload.js'
import { RedisStore } from './redis/store.js'
import { mayPublishChange } from './secret-names.js'
import type { StoreDeps } from './store/deps.js'
import { EntryReader } from './store/reader.js'
import type { EntryStore } from './store/store.js'
import { Deletions } from './write/deletions.js'
import { Journal } from './write/journal.js'
import { KeyStates } from './write/key-states.js'
import { Retries } from './write/retries.js'
import { Writes } from './write/writes.js'

/** What entries need from the rest of the cache. */
export interface EntryDeps {
  app: string
  topology: Topology
  tier: LocalTier
  hotness: Hotness
  policy: Pick<Policy, 'mode' | 'mayBroadcast' | 'ruleFor'>
  coherence: Coherence
  events: Events
  clock: Clock
  maxStaleMs: number
  entries: CacheAsideSettings
}

export interface EntryStats {
  /** Reads of entries that Redis answered. */
  redisHits: number
  /** Calls of a loader, refreshes included. A batch is one call. */
  loads: number
  /** Those that threw, or returned what cannot be cached. */
  loadErrors: number
  /** Those made in the background, while the old value was being served. */
  refreshes: number
  /** Those made without a claim, because Redis gave none. */
  unclaimedLoads: number
  /** Loads refused with `OverloadError`. */
  overloads: number
  /** Expired values served under `staleIfError` or `staleIfSlow`. */
  staleHits: number
  /** Loads that a Bloom filter spared. */
  bloomRejections: number
  /** Loader calls under way, and waiting for their turn. */
  runningLoads: number
  queuedLoads: number
  /** Nodes that count as down, so that reads go straight to the loader. */
  openBreakers: number
  /** Keys and prefixes whose invalidation is still being tried. */
  unconfirmedInvalidations: number
  /** Why entries are not being stored, read or invalidated, such as a Redis that is out of memory. */
  entryProblem: string | undefined
}

/** The objects behind a cache's methods for entries. */
export interface EntryServices {
  entries: Entries
  writes: Writes
  filters: Filters
  inspector: Inspector
  preloader: Preloader
  /** An entry's full name in Redis. */
  nameOf(key: string): string
  stats(): EntryStats
  close(): Promise<void>
}

export type OpenStore = (deps: StoreDeps) => EntryStore

const onRedis: OpenStore = (deps) => new RedisStore(deps)

/** Creates and wires everything that one cache's entries need. Nothing connects before the first call. */
export function openEntries(deps: EntryDeps, openStore = onRedis): EntryServices {
  const { topology, tier, hotness, coherence, events, clock } = deps
  const { maxConcurrent, maxQueued, redisTimeoutMs, codec } = deps.entries
  const prefix = entryName(deps.app, '')
  const closing = new Closing()
  const isOff = () => deps.policy.mode === 'off'
  const isBypassed = () => isOff() || closing.isClosed
  const states = new KeyStates(prefix, tier, redisTimeoutMs)
  const mayPublish = mayPublishChange(prefix, deps.policy, coherence.links)
  const store = openStore({
    prefix,
    topology,
    timeoutMs: redisTimeoutMs,
    own: states,
    tier,
    mayPublish,
    events,
    clock,
  })
  const reader = new EntryReader(prefix, store.reads, states, events)
  const copies = new EntryCopies({ prefix, tier, hotness, coherence, store, codec, states })
  const retries = new Retries(store.servers, events, closing)
  const filters = new Filters(store, events, closing, retries, clock, isOff)
  const limiter = new LoadLimiter(maxConcurrent, maxQueued)
  const fallback = new Fallback(clock, hotness, deps.maxStaleMs)
  const runner = new Runner({
    store,
    limiter,
    fallback,
    links: coherence.links,
    codec,
    events,
    clock,
    closing,
  })
  const deletions = new Deletions(store, states, tier, events, retries, clock)
  const hasCopies = () => copies.hasMadeAny && tier.size > 0
  const mayServe = () => hasCopies() && coherence.links.all().some((link) => !link.isPausedPastLease)
  const journal: Journal = new Journal(store.journal, clock, mayServe, (intent) =>
    writes.invalidate(intent, false),
  )
  const shared = { store, reader, states, journal, hotness, coherence, codec, events, closing }
  const writes = new Writes({ ...shared, deletions, filters, fallback, clock })
  const entries = new Entries({ ...shared, runner, copies, tier, clock, isBypassed })

  coherence.beforeResuming = () => (hasCopies() ? journal.watch() : undefined)
  tier.onDrop((name) => {
    runner.loads.onChange(name)
    if (name === undefined) fallback.forgetAll()
    else if (name.startsWith(RESERVED, prefix.length)) fallback.forgetTagged()
    else fallback.forget(name)
  })
  return {
    entries,
    writes,
    filters,
    inspector: new Inspector(shared),
    preloader: new Preloader({ entries, events, closing, schedule: store.schedule, isOff }),
    nameOf: (key) => topology.physical(prefix + key).toString(),
    stats: () => ({
      ...entries.totals,
      ...runner.totals,
      runningLoads: limiter.running,
      queuedLoads: limiter.queued,
      openBreakers: store.servers.down,
      unconfirmedInvalidations: states.unconfirmed.size,
      entryProblem: store.servers.problem,
    }),
    async close() {
      await closing.close()
      journal.close()
      await retries.finish()
      store.close()
      runner.loads.onChange(undefined)
    },
  }
}
