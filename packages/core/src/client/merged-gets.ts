import type { Redis } from 'ioredis'
import type { Clock } from '../base/clock.js'
import type { Command } from '../redis/command.js'
import { isReplyError } from '../redis/refusal.js'
import type { Topology } from '../redis/topology.js'
import type { CommandMaker } from './command-maker.js'
import type { Outbox } from './outbox.js'
import type { Tracker } from './tracker.js'

/** A merge leaves at this size, so that Redis works on one while the next is being made. */
const MOST_KEYS = 64
/** Fewer GETs are cheaper as they are than as two commands. */
const FEWEST_KEYS = 4
/** How long nothing is merged after a whole merge had to be asked again. */
const PAUSE_MS = 1000
/** How long merges take an EXISTS along, after one has met a null. */
const EXPECT_NULLS_MS = 10_000

interface Merge {
  keys: string[]
  /** For each key, its caller's `resolve` and `reject`. */
  callers: ((outcome: never) => void)[]
  /** A GET's own outcome, by place. */
  checks: Map<number, Promise<Outcome>> | undefined
}

type Outcome = string | null | Error

export interface MergeParts {
  topology: Topology
  tracker: Tracker
  maker: CommandMaker
  outbox: Outbox
  clock: Clock
}

/**
 * Sends the GETs of one event-loop turn as one MGET, which costs ioredis and Redis a fraction as much.
 *
 * MGET answers null where GET would fail with WRONGTYPE. Where nulls are to be expected, an EXISTS of the
 * same keys goes with it. Unless that explains them, or if the MGET fails, real GETs give the answers, and
 * later replies wait for those. Such a GET must not run after a later command that changes its outcome;
 * `protect` sends it ahead of that.
 */
export class MergedGets {
  readonly #parts: MergeParts
  readonly #connection: Redis
  readonly #isPossible: boolean
  /** Not a Set, for the reason that `Queue` gives. */
  #inFlight: Merge[] = []
  #open: Merge | undefined
  #pausedUntil = 0
  #expectsNullsUntil = 0

  constructor(parts: MergeParts) {
    this.#parts = parts
    this.#connection = parts.topology.caller as Redis
    const { enableAutoPipelining, showFriendlyErrorStack, keyPrefix = '' } = this.#connection.options
    // Keys that share a Cluster slot seldom share a turn.
    this.#isPossible =
      !parts.topology.isCluster &&
      !enableAutoPipelining &&
      !showFriendlyErrorStack &&
      typeof keyPrefix === 'string'
  }

  /** Undefined if the GET is better sent now, as on an idle connection, where it is most likely alone. */
  add(key: string): Promise<unknown> | undefined {
    if (this.#open === undefined) {
      if (!this.#isPossible || this.#connection.commandQueue.length === 0) return undefined
      if (this.#parts.clock.now() < this.#pausedUntil || !this.#parts.maker.isMgetPlain) return undefined
      this.#parts.outbox.defer(this.#sendOpen)
      this.#open = { keys: [], callers: [], checks: undefined }
    }
    const { keys, callers } = this.#open
    const reply = new Promise((resolve, reject) => callers.push(resolve, reject))
    if (keys.push(key) === MOST_KEYS) this.#parts.outbox.flush()
    return reply
  }

  get isInFlight(): boolean {
    return this.#inFlight.length > 0
  }

  /** Call it before a command that may change these keys; with none given, before one that may change anything. */
  protect(ids?: readonly string[]): void {
    const named = ids && new Set(ids)
    for (const merge of this.#inFlight) {
      for (const [at, key] of merge.keys.entries()) if (named?.has(key) ?? true) this.#check(merge, at)
    }
    if (named) return
    this.#inFlight = []
    this.#pausedUntil = this.#parts.clock.now() + PAUSE_MS
  }

  readonly #sendOpen = (): void => {
    const merge = this.#open as Merge
    this.#open = undefined
    if (merge.keys.length >= FEWEST_KEYS) this.#send(merge)
    else for (const at of merge.keys.keys()) this.#sendAlone(merge, at)
  }

  #post(command: Command): void {
    this.#parts.outbox.send(command, this.#connection.stream)
  }

  #sendAlone(merge: Merge, at: number): void {
    const get = this.#parts.maker.make('get', [merge.keys[at] as string])
    redirect(get, (reply) => answer(merge, at, reply instanceof Error ? reply : textOf(reply)))
    this.#parts.tracker.track(get, true)
    this.#post(get)
  }

  #send(merge: Merge): void {
    const { maker, tracker, clock } = this.#parts
    const mget = maker.make('mget', merge.keys)
    let existing: number | undefined
    let outcomes: Outcome[] | undefined
    if (clock.now() < this.#expectsNullsUntil) {
      const exists = maker.make('exists', merge.keys)
      redirect(exists, (count) => {
        existing = Number(count)
      })
      this.#post(exists)
    }
    // The tracker passes the reply on when its turn has come, and counts and fills as for any MGET.
    redirect(mget, () => {
      for (let at = 0; at < merge.keys.length; at++) answer(merge, at, outcomes?.[at] as Outcome)
    })
    tracker.track(mget, true)

    const { resolve, reject } = mget
    const settle = (given: Outcome[], isInDoubt: (outcome: Outcome) => boolean) => {
      const place = this.#inFlight.indexOf(merge)
      if (place >= 0) this.#inFlight.splice(place, 1)
      if (outcomes) return
      outcomes = given
      if (!given.some(isInDoubt)) return
      const checks = given.map(async (outcome, at) => {
        const checked = isInDoubt(outcome) ? await this.#check(merge, at) : outcome
        // A null stays one: a value in its place was written after the MGET, and after later commands too.
        if (outcome !== null || checked instanceof Error) given[at] = checked
      })
      tracker.order.pass(() => {}, undefined, Promise.all(checks))
    }
    mget.resolve = (reply) => {
      const values = (reply as unknown[]).map(textOf)
      let found = 0
      for (const value of values) if (value !== null) found++
      if (found < values.length) this.#expectsNullsUntil = clock.now() + EXPECT_NULLS_MS
      if (Number.isNaN(existing)) this.#pausedUntil = clock.now() + PAUSE_MS
      settle(values, (value) => value === null && found !== existing)
      return resolve(reply)
    }
    mget.reject = (error) => {
      if (isReplyError(error)) this.#pausedUntil = clock.now() + PAUSE_MS
      settle(
        merge.keys.map(() => error),
        isReplyError,
      )
      reject(error)
    }
    this.#inFlight.push(merge)
    this.#post(mget)
  }

  #check(merge: Merge, at: number): Promise<Outcome> {
    merge.checks ??= new Map()
    const check =
      merge.checks.get(at) ?? this.#connection.get(merge.keys[at] as string).catch((error: Error) => error)
    merge.checks.set(at, check)
    return check
  }
}

/** Hands the raw reply or the error to `receive`, at once. The command's own promise gets null, which clears its timers. */
function redirect(command: Command, receive: (outcome: unknown) => void): void {
  const { resolve } = command
  command.resolve = command.reject = (outcome: unknown) => {
    resolve(null)
    receive(outcome)
  }
}

function textOf(reply: unknown): string | null {
  return reply === null ? null : (reply as Buffer).toString()
}

function answer({ callers }: Merge, at: number, outcome: Outcome): void {
  callers[2 * at + Number(outcome instanceof Error)]?.(outcome as never)
}
