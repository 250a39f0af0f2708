import type { Schedule } from '../../base/schedule.js'
import type { Stamp } from '../../codec/envelope.js'
import type { Identity } from '../../driver/identity.js'
import type { Reading } from '../../driver/mget-batcher.js'
import type { RedisNode } from '../../driver/node.js'
import type { BloomBits } from './bits.js'
import type { Claims, Value } from './claims.js'
import type { Version } from './versions.js'

/** The state of sweeps and of the tag log, read after a load got its claims and before its loader runs. */
export interface LoadStart {
  /** False if the store did not say whether a sweep was running. */
  isSweepKnown: boolean
  /** The stamp that the loaded entries must carry, if a sweep was running. */
  sweep: Stamp | undefined
  /** The position of the log of invalidated tags, or undefined if it could not be read. */
  tagLog: string | undefined
}

/** Keys that are loaded or set together, with the ids of the versions that each depends on. */
export type VersionedKeys = readonly { key: string; versions: readonly string[] }[]

/** The names whose deletion the store did not confirm, and why. */
export interface Unlinked {
  failed: Set<string>
  cause?: unknown
}

/**
 * The storage behind one app's entries, in Redis or in memory. It knows nothing of callers or loaders.
 *
 * A load calls `stamp`, then `beginLoad` with its claims, and after the loader `stampAddedTags` and `put`. A
 * `set` calls `forceClaim`, `stamp` and `put`. The store may lose anything at any time, and that must only
 * ever cause another load.
 */
export interface EntryStore {
  /** An entry's `name`, which is its key in the store, is this prefix followed by the caller's key. */
  readonly prefix: string
  /** Whether other instances use it too, so that claims have to be renewed, and a confirmed write has to wait for their copies. */
  readonly isShared: boolean
  readonly reads: StoreReads
  readonly claims: Claims
  readonly servers: Servers
  /** Undefined if the store ends with this process, so that nobody could finish the process's writes. */
  readonly journal: JournalStore | undefined
  /**
   * Sets timers on the same clock as `now`. It is used for durations that the app chooses, so that in memory
   * they follow a test's fake timers.
   */
  readonly schedule: Schedule

  /** The time in milliseconds on the server that holds this key. Entries are dated by that clock. */
  now(name: string): number
  /** The difference between `now(name)` and the cache's own clock. */
  offsetOf(name: string): number

  /**
   * Reads the versions that these keys depend on, and creates any that is missing. It is called before the
   * database is read, so that a later invalidation makes the stamps out of date. For a family, it also adds
   * the `version` option to `liveVersions` for `lastsMs`. It never rejects.
   */
  stamp(items: VersionedKeys, lastsMs: number): Promise<Map<string, Version | Error>>
  /** Called during a long load. It makes each version last for so many milliseconds from now, and never rejects. */
  keep(wanted: Iterable<readonly [Version, number]>): Promise<void>
  /**
   * Calls `claiming` at once, and reads the start state after those claims have taken effect. Resolves to
   * undefined if no claim was granted.
   */
  beginLoad(claiming: () => Promise<boolean>): Promise<LoadStart | undefined>
  /**
   * Reads the versions of tags that a loader has added. Those that may have been invalidated since the load
   * began are left out.
   */
  stampAddedTags(ids: Set<string>, loadStart: LoadStart): Promise<Map<string, Version | Error>>
  /** Replaces whatever the name holds with this token's claim, before any later write of this instance, and tells every instance. */
  forceClaim(token: string, name: string): Promise<unknown>
  /**
   * Stores each value whose claim is still this token's, wakes its waiters, and says nothing of the others. What the
   * values depend on is made to last as long as they do. `listedMs` is what `stamp` was given.
   */
  put(token: string, values: Value[], versions: Map<string, Version | Error>, listedMs: number): Promise<void>

  /** Deletes entries, claims and versions, notes the tags for `stampAddedTags`, and tells every instance. It never rejects. */
  unlink(names: string[]): Promise<Unlinked>
  /** Called for each write to a member. It gives every `version` of the family that may have entries, or undefined if there is no list. */
  liveVersions(family: string): Promise<string[] | undefined>
  /** The names that start with `prefix`, the store's own included, in pages. One that is there throughout comes at least once. */
  scan(prefix: string): AsyncIterable<string[]>
  /**
   * Runs `work`, a scan that deletes entries, perhaps more than once. Entries that are loaded meanwhile get a
   * stamp that becomes invalid when it ends.
   */
  sweep(work: () => Promise<void>): Promise<void>

  /** Called once for each Bloom filter, with a name that has been checked. */
  bits(name: string): BloomBits
  /** Called once, after the last writes have ended. */
  close(): void
}

/** Reads of names. Each sees every write that the store confirmed before it was asked for, and none rejects. */
export interface StoreReads {
  /** Adds a name to the next read, and returns its place in what `readings` gives. */
  add(name: string): number
  /** Called right after names are added. */
  readings(): Promise<Reading[]>
  get(names: readonly string[]): Promise<Reading[]>
}

/** The servers behind a store, which can be down, and can be replaced by one that lacks the latest writes. */
export interface Servers {
  /** How many count as down. */
  readonly down: number
  /** Why some of the store's commands are failing, while they are. */
  readonly problem: string | undefined
  /** Whether a master that fails may be replaced by a replica, which the app's client would then follow. */
  readonly mayFailOver: boolean
  /**
   * Resolves once every write that these names' servers have confirmed is on their replicas, if they have any. It
   * rejects if a replica is behind, or a master is down or being replaced.
   */
  replicated(names: string[]): Promise<void>
  /** Connects to the name's server, unless that is connected or known to be down. The result never rejects. */
  open(name: string): Promise<unknown> | undefined
  /** The server that answers for this name, once it has said. */
  of(name: string): Identity | undefined
  /** Asked before a link's read becomes a copy: whether this is the server that takes the store's writes. */
  isInStepWith(node: RedisNode, server: Identity): boolean
  /** `listener` hears of the server behind each new connection, before any read on it is answered. */
  onServer(listener: (server: Identity, owns: (name: string) => boolean, address: string) => void): void
  /** `listener` runs when names may have moved to another server. */
  onChange(listener: () => void): void
}

/**
 * Holds the journal's records where every instance can find them. Each method rejects if the store has not
 * answered.
 */
export interface JournalStore {
  /** Called before the others. The result never rejects. */
  open(): Promise<unknown> | undefined
  /** Adds the record or renews its lease, which then expires in `ms`. */
  renew(record: Buffer, ms: number): Promise<unknown>
  remove(record: Buffer): Promise<unknown>
  expired(most: number): Promise<Buffer[]>
}
