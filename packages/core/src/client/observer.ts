import { payloadOf } from '../base/payload.js'
import type { Coherence } from '../coherence/coherence.js'
import type { Caller } from '../driver/caller.js'
import type { IssuedCommand } from '../driver/command.js'
import type { CommandObserver, SettleHook } from '../driver/observed.js'
import { isReplyError } from '../driver/refusal.js'
import type { Topology } from '../driver/topology.js'
import type { Hotness } from '../hotness/hotness.js'
import type { Policy } from '../hotness/policy.js'
import type { LocalTier } from '../local/tier.js'
import { publishRead } from '../protocol/diagnostics.js'
import { OWN_PREFIX } from '../protocol/keys.js'
import type { ClientState } from './client-state.js'
import { type CommandKind, type Grant, isUnannounced, kindOfIssued } from './command-kinds.js'
import { grantOf, idsOf, isFenced } from './grants.js'
import type { Markers } from './markers.js'
import type { SharedReads } from './shared-reads.js'

export interface ObserverParts {
  topology: Topology
  caller: Caller
  state: ClientState
  policy: Policy
  hotness: Hotness
  tier: LocalTier
  coherence: Coherence
  reads: SharedReads
  markers: Markers
}

/** The keys that a write may change. Undefined stands for every key. */
type Written = (string | undefined)[]

/** When a write's keys are published to other instances: always, only in broadcast mode ('untracked'), or never. */
type Broadcast = 'always' | 'untracked' | false

const always = () => true

/**
 * Sees each command that goes to Redis through `cache.client`. It counts reads and writes, drops the copies of
 * written keys and keeps them from being served until the reply, and raises a fence when a lock may have been
 * granted.
 */
export class Observer implements CommandObserver {
  readonly #parts: ObserverParts
  /** Writes that an open MULTI has queued. They are pending until its EXEC is answered. */
  #queued: Written = []
  #queuedIsFenced = false
  #queuedIsUnannounced = false

  constructor(parts: ObserverParts) {
    this.#parts = parts
    parts.policy.onChange(() => parts.coherence.links.recheckCaller())
  }

  isRead(command: IssuedCommand): boolean {
    return kindOfIssued(command).effect === 'read'
  }

  before(command: IssuedCommand | undefined): boolean {
    const { reads, markers, state, policy } = this.#parts
    const kind = command && kindOfIssued(command)
    if (!reads.isEmpty) {
      const isBarrier = (kind?.changesConnection || kind?.blocks) && !command?.inTransaction
      if (!command || !kind || kind.effect === 'flush' || isBarrier) reads.sendAhead()
      else if (kind.effect !== 'none') reads.sendAhead(idsOf(this.#parts.topology, kind, command))
    }
    if (!command || !kind || !policy.holdsAny || !state.mayShare) return false
    const mayLock = command.inTransaction
      ? kind.effect === 'write'
      : grantOf(this.#parts, kind, command) !== undefined
    return mayLock && markers.expect()
  }

  after(command: IssuedCommand): SettleHook | undefined {
    const kind = kindOfIssued(command)
    if (kind.effect === 'none') return this.#control(kind, command)
    const ids = idsOf(this.#parts.topology, kind, command)
    return kind.effect === 'read' ? this.#read(kind, command, ids) : this.#write(kind, command, ids)
  }

  afterUnseen(): void {
    this.#parts.coherence.fence.raise()
  }

  #read(kind: CommandKind, command: IssuedCommand, ids: string[]): SettleHook | undefined {
    const { state, caller, topology, hotness, coherence, markers } = this.#parts
    if (ids.length === 0 || caller.db !== topology.db) return this.#keepOrder()
    const bypass =
      kind.neverHeld ??
      (state.inTransaction ? IN_TRANSACTION : command.pipelineIndex ? IN_PIPELINE : undefined)
    for (const id of ids) hotness.read(id, 'client', false, bypass)
    for (const id of ids) publishRead('client', id, 'redis')
    if (state.inTransaction) return undefined
    const granted = grantOf(this.#parts, kind, command)
    return (error, reply) => {
      if (granted?.(reply)) markers.granted(command)
      const replies = kind.name === 'mget' && Array.isArray(reply) ? reply : [reply]
      for (let at = 0; !error && at < Math.min(ids.length, replies.length); at++) {
        const bytes = payloadOf(replies[at])
        hotness.served(ids[at] as string, bytes)
        coherence.refusals.isBig(ids[at] as string, '?', bytes)
      }
      return markers.delay
    }
  }

  #write(kind: CommandKind, command: IssuedCommand, ids: string[]): SettleHook | undefined {
    const { state, caller, topology, hotness, tier } = this.#parts
    const mustAnnounce = isUnannounced(kind, command.args)
    const written: Written =
      kind.effect === 'flush' ? [undefined] : mustAnnounce ? ids : ids.filter(this.#mustTrackWrite)
    const isSuspending = kind.isScript && !state.inTransaction
    let hasSuspended = false
    for (const name of written) {
      if (!isSuspending) tier.beginWrite(name)
      else if (tier.suspend(name as string)) hasSuspended = true
    }
    if (kind.name === 'watch') state.note(kind.name, command.args)
    else if (kind.effect === 'write' && caller.db === topology.db) {
      // The size of the arguments is divided evenly among the keys. It is measured only while a detector wants
      // reports.
      const bytes = hotness.sink && !kind.isScript ? payloadOf(command.args.slice(1)) / ids.length : 0
      for (const id of ids) hotness.write(id, !hasSuspended, bytes)
    }
    if (state.inTransaction) {
      // A transaction can use any write as a lock, by WATCH or by reading a reply, so its EXEC raises a fence.
      this.#queuedIsFenced ||= isFenced(this.#parts.policy, ids)
      this.#queuedIsUnannounced ||= mustAnnounce
      for (const name of written) this.#queued.push(name)
      return undefined
    }
    const granted = hasSuspended ? always : grantOf(this.#parts, kind, command)
    if (written.length === 0 && granted === undefined) return this.#keepOrder()
    return this.#settleHook(
      command,
      written,
      mustAnnounce ? 'always' : kind.name !== 'watch' && 'untracked',
      granted,
    )
  }

  /**
   * Whether a write to this key must be recorded as pending. Keys that cannot have copies are skipped. If the rules
   * change while such a write is in flight, a command on the app's connection waits it out (see `CallerCheck`).
   * That command would overtake a write that is still in an autopipeline, so with autopipelining none is skipped.
   */
  readonly #mustTrackWrite = (id: string): boolean => {
    const { caller, hotness, coherence } = this.#parts
    return (
      hotness.eligibility.mayShare(id, 'client') ||
      id.startsWith(OWN_PREFIX) ||
      caller.autoPipelines ||
      coherence.announcesWrites
    )
  }

  #control(kind: CommandKind, command: IssuedCommand): SettleHook | undefined {
    const { state } = this.#parts
    const onReply = state.note(kind.name, command.args)
    if (kind.name === 'exec' || kind.name === 'discard')
      return this.#endTransaction(command, kind.grantOf(command.args))
    if (onReply === undefined) return this.#keepOrder()
    return (error) => {
      onReply(error === undefined)
      // If MULTI failed, the queued commands ran on their own and no EXEC may come, so their writes end here.
      if (kind.name === 'multi' && error && !state.inTransaction)
        void this.#endTransaction(command, undefined)(error)
      return this.#delay(error)
    }
  }

  /** The hook for a command that needs none, except that its reply must not overtake a lock's delayed reply. */
  #keepOrder(): SettleHook | undefined {
    return this.#parts.markers.isInUse ? this.#delay : undefined
  }

  readonly #delay: SettleHook = () => this.#parts.markers.delay

  #endTransaction(command: IssuedCommand, grant: Grant | undefined): SettleHook {
    const broadcast = this.#queuedIsUnannounced ? 'always' : 'untracked'
    const settleHook = this.#settleHook(
      command,
      this.#queued,
      broadcast,
      this.#queuedIsFenced ? grant : undefined,
    )
    this.#queued = []
    this.#queuedIsFenced = this.#queuedIsUnannounced = false
    return settleHook
  }

  /** The hook that ends a write when it settles. A failed command may have run, so it is broadcast and fenced too. */
  #settleHook(
    command: IssuedCommand,
    written: Written,
    broadcast: Broadcast,
    granted: Grant | undefined,
  ): SettleHook {
    const { state, caller, policy, tier, coherence, markers } = this.#parts
    const { db } = caller
    const endLock = granted && policy.holdsAny ? state.askedForLock() : undefined
    if (endLock) command.marker = 0
    return (error, reply) => {
      if (granted && (error || granted(reply))) markers.granted(command)
      if (error && !isReplyError(error)) coherence.links.recheckCaller()
      const announces = broadcast === 'always' || (broadcast && coherence.announcesWrites)
      for (const name of written) {
        tier.writes.end(name)
        if (announces && (name === undefined || policy.mayBroadcast(name)))
          coherence.broadcasts.announce(db, name)
      }
      endLock?.()
      return markers.delay
    }
  }
}

const IN_TRANSACTION = 'it is read in a transaction, which is a snapshot from Redis'
const IN_PIPELINE = 'it is read in a pipeline, after a write or a possible lock'
