/** Microseconds on the machine's monotonic clock, which all processes of a run share. */
export function now(): number {
  return Number(process.hrtime.bigint() / 1000n)
}

export const MS = 1000

/** An operation took effect at some moment within its span. */
export interface Span {
  start: number
  end: number
}

/** What a read of a missing key returns. Every written value is a positive number, used once. */
export const ABSENT = 0

/** A worker that is killed comes back under a new `process` number. */
interface ByProcess {
  process: number
}

/**
 * Reads of one key by one process that all gave one value. The span is the latest start and the latest
 * end among them: if any of them is too old, the last one is.
 */
export interface Reads extends ByProcess, Span {
  type: 'reads'
  source: 'client' | 'entry'
  key: string
  value: number
  count: number
  /** Answered before the event loop turned, so without any I/O. */
  local: boolean
  /** What the process did first in order to read the newest value. `start` is when it began to. */
  after?: 'lock' | 'watch' | 'sync' | undefined
}

/** Logged before the command is sent, so that it is known even if its process is killed. */
export interface Write extends ByProcess {
  type: 'write'
  id: number
  key: string
  start: number
  /** Its value is `id`, unless it deletes the key. */
  deletes: boolean
  ttlMs?: number | undefined
  /** False if it was sent by the plain client, unseen by hotkeep. */
  wrapped: boolean
}

/** Redis acknowledged a write or an invalidation. */
export interface Ack {
  type: 'ack'
  id: number
  end: number
  /** The port of the server that did, where the client has just one. */
  server?: number | undefined
  /** A connection closed meanwhile, so a first attempt may still be on its way. */
  resent?: boolean | undefined
}

/** A read-modify-write under a lock. The span is from asking for the lock to the write's acknowledgement. */
export interface Update extends ByProcess, Span {
  type: 'update'
  key: string
  from: number
  lockMs: number
}

/** A client with one connection has made a new one. */
export interface Connected extends ByProcess {
  type: 'connected'
  at: number
  server: number
}

/** A process begins to commit `version` to the database, and to tell hotkeep so. */
export interface Change extends ByProcess {
  type: 'change'
  id: number
  key: string
  start: number
  version: number
  /** `killed` is an `invalidateAfter` whose process is killed in it. Its acknowledgement is that of the commit. */
  how: 'invalidate' | 'invalidateAfter' | 'confirm' | 'set' | 'killed'
}

/** One key's share of a loader call, logged before the loader returns. Its value is `id`. */
export interface Load extends ByProcess, Span {
  type: 'load'
  id: number
  key: string
  version: number
  /** When the call that led to it was made. */
  asked: number
  /** Loader calls running in the process when it began, itself included. */
  running: number
  /** Whether a second load of its row is correct even with no change. */
  mayRepeat?: boolean
}

/** A `getOrLoad` that rejected, or that took long. */
export interface Wait extends ByProcess, Span {
  type: 'wait'
  key: string
  error?: string | undefined
}

/** A flash sale's answer to a user. */
export interface Entry extends Span {
  type: 'entry'
  sale: string
  stock: number
  user: string
  /** Undefined if the user lost. */
  position?: number | undefined
}

/** The winners of a sale in order, as Redis listed them once all faults were over. */
export interface Winners extends Span {
  type: 'winners'
  sale: string
  stock: number
  users: string[]
}

/** A function ran under `withLock`. It ends at the last moment when the lock's signal had not aborted. */
export interface Hold extends ByProcess, Span {
  type: 'hold'
  name: string
  token: number
}

/** One run of the function of an `update`, logged before its value, `id`, is sent. */
export interface Attempt {
  type: 'attempt'
  id: number
  /** Shared by the attempts of one call, which began at `start`. */
  call: number
  key: string
  from: number
  start: number
  at: number
}

/** A process found Redis or itself slow, by a fault or because the machine was busy. */
export interface Lag extends ByProcess, Span {
  type: 'lag'
}

/** An `error` event of a worker's cache. It is shown as evidence, and excuses nothing. */
export interface CacheError extends ByProcess {
  type: 'error'
  at: number
  message: string
}

export interface Fault extends Span {
  type: 'fault'
  name: string
  /** Undefined for a fault of the servers. */
  process?: number | undefined
}

/** Redis may lose the writes of this time, or have two masters. Earlier writes had reached the replica. */
export interface Doubt extends Span {
  type: 'doubt'
}

/** Every key was removed or, unless `certain`, may have looked so. */
export interface Wipe extends Span {
  type: 'wipe'
  certain: boolean
}

/** A process ended by itself, or did not get its whole workload going again once all faults were over. */
export interface WorkerFailure extends ByProcess {
  type: 'failure'
  at: number
  what: string
}

/** The first event of a run. */
export interface Setting {
  type: 'setting'
  format: 1
  start: number
  maxStaleMs: number
  maxLoads: number
  /** Whether the plain client runs commands in the order of their issue. A redirect in a Cluster can swap two. */
  ordered: boolean
  /** Whether the workers used the patterns instead of the cache. */
  patterns?: boolean
}

export type Event =
  | Reads
  | Write
  | Ack
  | Update
  | Connected
  | Change
  | Load
  | Wait
  | Entry
  | Winners
  | Hold
  | Attempt
  | Lag
  | CacheError
  | Fault
  | Doubt
  | Wipe
  | WorkerFailure
  | Setting
