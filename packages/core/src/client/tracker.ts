import type { Clock } from '../base/clock.js'
import type { Coherence } from '../coherence/coherence.js'
import type { Hotness } from '../hotness/hotness.js'
import type { Policy } from '../hotness/policy.js'
import type { LocalTier } from '../local/tier.js'
import type { Command, SentArgument } from '../redis/command.js'
import { isRedirect } from '../redis/refusal.js'
import type { Topology } from '../redis/topology.js'
import type { ClientState } from './client-state.js'
import { type CommandKind, keysOf, kindOf } from './command-kinds.js'
import { Misses } from './misses.js'
import { ReplyOrder } from './reply-order.js'

const TRACKED = Symbol('tracked')

/** A Cluster pipeline that is retried gives its commands new promises, and they must be tracked again. */
type Marked = Command & { [TRACKED]?: Promise<unknown> }

export interface TrackerParts {
  topology: Topology
  state: ClientState
  policy: Policy
  hotness: Hotness
  tier: LocalTier
  coherence: Coherence
  clock: Clock
}

type OnReply = (succeeded: boolean, reply: unknown) => void

/** The keys that a write may change. Undefined stands for every key. */
type Written = (string | undefined)[]

const ignore = () => {}

/** A command on its way, and what is to happen when it ends. */
class Sent {
  readonly command: Command
  onReply: OnReply | undefined = undefined
  granted: ((reply: unknown) => boolean) | undefined = undefined
  isSettled = false

  constructor(command: Command) {
    this.command = command
  }

  /** A command that timed out is settled again when its reply does come. */
  settle(succeeded: boolean, reply: unknown): void {
    const { onReply } = this
    this.onReply = undefined
    this.isSettled = true
    onReply?.(succeeded, reply)
  }
}

/** Sees each command that goes to Redis through `cache.client`: counts it, guards its writes, fences its reply. */
export class Tracker {
  /** Called with the next command that is tracked. */
  onNext: ((command: Command) => void) | undefined
  readonly order = new ReplyOrder()
  readonly #parts: TrackerParts
  readonly #misses: Misses
  readonly #maySeeTwice: boolean
  /** Writes that an open MULTI has queued. They are pending until its EXEC is answered. */
  #queued: Written = []
  #queuedIsFenced = false

  constructor(parts: TrackerParts) {
    this.#parts = parts
    this.#maySeeTwice =
      parts.topology.isCluster || parts.topology.caller.options.enableAutoPipelining === true
    this.#misses = new Misses({ ...parts, filler: parts.coherence.filler })
  }

  track(command: Command, alone: boolean): void {
    const sent = this.watch(command)
    if (sent) this.note(sent, kindOf(command.name), alone)
  }

  /** The half of `track` that must come before the command is sent. Undefined if it is tracked already. */
  watch(command: Marked): Sent | undefined {
    if (this.#maySeeTwice) {
      if (command[TRACKED] === command.promise) return undefined
      command[TRACKED] = command.promise
    }
    this.onNext?.(command)

    const sent = new Sent(command)
    const { resolve, reject } = command
    command.resolve = (reply) => {
      sent.settle(true, reply)
      // A pipeline keeps its commands until a full collection. They need not keep all this too.
      command.resolve = command.reject = ignore
      this.order.pass(resolve, reply, sent.granted?.(reply) ? this.#parts.coherence.fence.raise() : undefined)
      return command.promise
    }
    command.reject = (error) => {
      if (isRedirect(error)) {
        // ioredis 6 sends a pipeline's command on by itself, with the same promise: a write is pending until then.
        command.promise.catch(() => sent.settle(false, undefined))
        return reject(error)
      }
      sent.settle(false, undefined)
      this.order.pass(reject, error, undefined)
    }
    return sent
  }

  /**
   * The other half, which must come before the caller has control again. `alone` is false for a command
   * in a pipeline of the caller's, which no copy could have answered.
   */
  note(sent: Sent, kind: CommandKind, alone: boolean): void {
    const { state } = this.#parts
    const { command } = sent
    const ids = kind.effect === 'none' ? [] : this.idsOf(kind, command.args)
    sent.granted = this.#grantOf(kind, command.args, ids)
    if (kind.effect === 'read') sent.onReply = this.#read(command, kind, ids, alone)
    else if (kind.effect !== 'none') sent.onReply = this.#write(kind, ids)
    else sent.onReply = this.#control(kind, command.args)
    if (kind.name === 'watch') state.note(kind.name, command.args)
    if (sent.granted) state.askedForLock()
    // ioredis refuses a command at once when it has no connection to write or queue it for.
    if (sent.isSettled) sent.settle(false, undefined)
  }

  idsOf(kind: CommandKind, args: readonly SentArgument[]): string[] {
    if (kind.hasOneKey && args.length > 0) {
      const id = this.#parts.topology.idOf(args[0] as SentArgument)
      return id === undefined ? [] : [id]
    }
    const ids: string[] = []
    for (const key of keysOf(kind, args)) {
      const id = this.#parts.topology.idOf(key)
      if (id !== undefined) ids.push(id)
    }
    return ids
  }

  #grantOf(
    kind: CommandKind,
    args: readonly SentArgument[],
    ids: string[],
  ): ((reply: unknown) => boolean) | undefined {
    const { state } = this.#parts
    if (kind.name === 'exec') return this.#queuedIsFenced ? kind.grantOf(args) : undefined
    if (state.inTransaction) {
      // Within a transaction, any write can amount to a conditional one.
      this.#queuedIsFenced ||= kind.effect !== 'read' && kind.effect !== 'none' && this.#isFenced(ids)
      return undefined
    }
    const granted = kind.grantOf(args)
    return granted && this.#isFenced(ids) ? granted : undefined
  }

  #isFenced(ids: string[]): boolean {
    return ids.length === 0 || ids.some((id) => this.#parts.policy.fences(id))
  }

  #read(command: Command, kind: CommandKind, ids: string[], alone: boolean): OnReply | undefined {
    const { state, topology, hotness } = this.#parts
    if (ids.length === 0 || state.db !== topology.db) return undefined
    const counters = ids.map((id) => hotness.read(id))
    if (state.inTransaction) return undefined
    const buffers = !command.replyEncoding
    return (succeeded, reply) => {
      if (!succeeded) return
      if (kind.name === 'mget' && Array.isArray(reply) && reply.length === ids.length) {
        const miss = alone ? { name: 'get', buffers, args: [] } : undefined
        for (const [at, id] of ids.entries()) this.#misses.answered(id, counters[at], reply[at], miss)
        return
      }
      const isHeld = alone && kind.isHeld && (kind.name !== 'exists' || command.args.length === 1)
      const miss = isHeld ? { name: command.name, buffers, args: command.args.slice(1) } : undefined
      this.#misses.answered(ids[0] as string, counters[0], reply, miss)
    }
  }

  #write(kind: CommandKind, ids: string[]): OnReply | undefined {
    const { state, topology, hotness, tier } = this.#parts
    const written: Written = kind.effect === 'flush' ? [undefined] : ids
    for (const name of written) tier.beginWrite(name)
    if (kind.effect === 'write' && kind.name !== 'watch' && state.db === topology.db) {
      for (const id of ids) hotness.write(id)
    }
    if (!state.inTransaction) return this.#ending(written, kind.name !== 'watch')
    for (const name of written) this.#queued.push(name)
    return undefined
  }

  #control(kind: CommandKind, args: readonly SentArgument[]): OnReply | undefined {
    const { state } = this.#parts
    const onReply = state.note(kind.name, args)
    if (kind.name === 'exec' || kind.name === 'discard') return this.#endTransaction()
    if (kind.name !== 'multi') return onReply
    return (succeeded) => {
      onReply?.(succeeded)
      // With no transaction after all, what followed runs by itself and no EXEC need come.
      if (!succeeded && !state.inTransaction) this.#endTransaction()(false, undefined)
    }
  }

  #endTransaction(): OnReply {
    const written = this.#queued
    this.#queued = []
    this.#queuedIsFenced = false
    return this.#ending(written, true)
  }

  /** A write that failed may have been applied, so it is broadcast too. */
  #ending(written: Written, changes: boolean): OnReply {
    const { state, tier, coherence } = this.#parts
    const { db } = state
    return () => {
      for (const name of written) {
        tier.endWrite(name)
        if (changes && coherence.announcesWrites) coherence.broadcasts.announce(db, name)
      }
    }
  }
}
