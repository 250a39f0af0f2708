import { YoungMap } from '../base/young-map.js'
import type { Coherence } from '../coherence/coherence.js'
import type { Link } from '../coherence/link.js'
import type { Caller } from '../driver/caller.js'
import type { Topology } from '../driver/topology.js'
import type { Hotness } from '../hotness/hotness.js'
import { passesFence } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import { publishRead, reads } from '../protocol/diagnostics.js'
import type { ClientState } from './client-state.js'
import { fillRequest, type HeldRead } from './held-reads.js'
import { InFlightRead, type InFlightReadOwner, ReadGroup, Waiter } from './in-flight-read.js'
import { takeReply } from './replies.js'

/** The most different reads of one key that are shared at a time. Further ones go straight to Redis. */
const MAX_SIGNATURES = 32

export interface SharedReadParts {
  topology: Topology
  caller: Caller
  state: ClientState
  hotness: Hotness
  tier: LocalTier
  coherence: Pick<Coherence, 'links' | 'filler' | 'fence' | 'refusals'>
}

/**
 * Coalesces the reads that found no copy. However many callers miss on a key, one read is in flight and at most one
 * more is waiting (P12 in docs/guarantees.md). A caller does the first of these that applies:
 * 1. If a read has been issued but not yet written to the socket, it joins that read, which is as fresh as its own
 *    would be.
 * 2. If a read has been written already, it waits, and then uses the resulting copy or shares the next read.
 * 3. It starts a read: over the link if the result is to be cached, and otherwise on the app's connection.
 *
 * A read over the link could be overtaken by a later write from the same app:
 * 1. GET k goes over the link.
 * 2. DEL k goes over the app's connection, and reaches Redis first.
 * So before such a write, `sendAhead` sends the read again on the app's connection, where Redis keeps the order.
 */
export class SharedReads {
  readonly #parts: SharedReadParts
  readonly #owner: InFlightReadOwner
  readonly #groups = new YoungMap<string, ReadGroup[]>()

  constructor(parts: SharedReadParts) {
    this.#parts = parts
    this.#owner = {
      hotness: parts.hotness,
      refusals: parts.coherence.refusals,
      retryOnCaller: (group, callers) => this.#sendOnCaller(group, callers),
      onEnd: (group) => {
        const { next } = group
        group.inFlight = group.next = undefined
        if (next) this.#resume(group, next)
        else this.#removeIfIdle(group)
      },
    }
    // A reply that callers are waiting for may never come once the connection has changed, so their reads are sent
    // now.
    parts.topology.onChange(() => {
      parts.tier.writes.onConnectionChange()
      for (const group of this.#groups.values().flat()) if (group.parked?.size) this.#sendAhead(group)
    })
  }

  get isEmpty(): boolean {
    return this.#groups.size === 0
  }

  /** Whether `read` can handle this key at present. It has no side effects. */
  canShare(id: string): boolean {
    const { caller, state, hotness, tier } = this.#parts
    if (!hotness.eligibility.mayShare(id, 'client') || (this.#groups.get(id)?.length ?? 0) >= MAX_SIGNATURES)
      return false
    // An earlier write or lock may still be in an autopipeline. Only a read that joins that pipeline is sure to
    // follow it.
    return !(caller.autoPipelines && (state.lock !== undefined || tier.writes.has(id)))
  }

  /**
   * Starts or joins a read, and counts it. Call it only if `canShare` is true. With `maySend` false, it returns
   * undefined instead of sending a command on the app's connection, so that an MGET can fetch all such keys
   * together.
   */
  read(read: HeldRead, maySend = true): Promise<unknown> | undefined {
    const { state, tier, coherence } = this.#parts
    const group = this.#groupOf(read)
    const waiter = new Waiter(tier.fence)
    const link = coherence.links.of(read.id)
    if (link && !link.matchesCaller) void link.checkCaller()
    const { lock } = state
    const isHandled = lock
      ? this.#followLock(group, waiter, link, lock)
      : this.#serveOrQueue(group, waiter, link, true)
    if (!isHandled && !maySend) {
      this.#removeIfIdle(group)
      return void publishRead('client', read.id, 'redis')
    }
    if (!isHandled) this.#sendOnCaller(group, [waiter])
    return reads.hasSubscribers ? published(read.id, waiter) : waiter.answer
  }

  /**
   * Sends the waiting reads of these keys on the app's connection, ahead of a command that may change them. With no
   * `ids` it sends all, for a command that may change any key or block.
   */
  sendAhead(ids?: readonly string[]): void {
    for (const id of ids ?? this.#groups.keys()) {
      for (const group of this.#groups.get(id) ?? []) this.#sendAhead(group)
    }
  }

  /**
   * Serves the caller from a copy, queues it behind something, or starts a fill. Returns false if none of those is
   * possible, and the read must go on the app's connection.
   */
  #serveOrQueue(group: ReadGroup, waiter: Waiter, link: Link | undefined, isInCall: boolean): boolean {
    const { hotness, tier, coherence } = this.#parts
    const { id, signature } = group.read
    const { inFlight } = group
    const held = tier.peek(id)?.find(signature)
    if (waiter.followsReply) waiter.fence = tier.fence
    waiter.followsReply = tier.writes.has(id)
    if (waiter.followsReply) {
      // For a hot key it is cheaper to wait for the write and fill once. A cold key's read follows the write at
      // once.
      const isHot = (hotness.eligibility.demand(id, 'client') ?? 'cold') !== 'cold'
      if (isHot && !inFlight && link?.isResponsive && tier.writes.willEnd(id)) {
        return this.#park(group, waiter, tier.writes.ended(id))
      }
    } else if (tier.isAlive(held) && !passesFence(held, waiter.fence)) {
      if (link?.isResponsive && link.lease === held.lease)
        return this.#park(group, waiter, coherence.fence.passed(link))
    } else if (held) {
      const served =
        waiter.outcome === 'copy'
          ? tier.reply(id, signature, undefined, waiter.fence)
          : tier.isAlive(held) && held
      if (served) return waiter.resolve(takeReply(served))
    }
    if (inFlight?.isWritten) {
      group.next ??= []
      return group.next.push(waiter) > 0
    }
    this.#count(id, waiter, inFlight !== undefined)
    if (inFlight) return inFlight.callers.push(waiter) > 0
    return this.#fill(group, Array.of(waiter), link, isInCall)
  }

  /**
   * Handles a read that was issued in the same tick as a possible lock. On a plain client it would run under the
   * lock, so the caller waits for the lock's reply and its fence while the copy is made. With key tracking, that
   * takes no longer than the lock itself. Returns false if the read must go on the app's connection instead.
   */
  #followLock(group: ReadGroup, waiter: Waiter, link: Link | undefined, lock: Promise<unknown>): boolean {
    const { tier } = this.#parts
    const { id, signature } = group.read
    const isTracked = link?.isResponsive && link.negotiated?.mode === 'tracking' && !tier.writes.has(id)
    const hasCopy = group.inFlight?.isFill || tier.isAlive(tier.peek(id)?.find(signature))
    if (!isTracked || !hasCopy) this.#count(id, waiter, false)
    if (isTracked && (hasCopy || (!group.inFlight && this.#fill(group, [], link, true)))) {
      waiter.followsReply = true
      return this.#park(group, waiter, lock)
    }
    return false
  }

  #fill(group: ReadGroup, callers: Waiter[], link: Link | undefined, isTraced: boolean): boolean {
    const { tier, coherence } = this.#parts
    const { id, signature } = group.read
    const placement =
      link?.matchesCaller && coherence.filler.mayFill(link, id, id, signature) && tier.admit(id, signature)
    if (!placement) return false
    link.node.use()
    const inFlight = new InFlightRead(group, callers, this.#owner)
    group.inFlight = inFlight
    inFlight.sentOnLink(coherence.filler.fill(link, fillRequest(group.read), placement, inFlight, isTraced))
    return true
  }

  /**
   * Sends the read on the app's connection. It takes over the callers of a read in flight on the link, because the
   * group can refer to only one read, and a later write must be able to find every caller.
   */
  #sendOnCaller(group: ReadGroup, callers: Waiter[]): void {
    const { topology, caller } = this.#parts
    const inFlight = new InFlightRead(
      group,
      (group.inFlight?.takeBackCallers() ?? []).concat(callers),
      this.#owner,
    )
    group.inFlight = inFlight
    inFlight.sentOnCaller(caller.read(topology.argumentOf(group.read.id), group.read), caller.batcher)
  }

  #park(group: ReadGroup, waiter: Waiter, until: Promise<unknown>): true {
    group.parked ??= new Set()
    group.parked.add(waiter)
    void until.then(() => {
      if (group.parked?.delete(waiter)) this.#resume(group, [waiter])
    })
    return true
  }

  #resume(group: ReadGroup, waiters: Waiter[]): void {
    for (const waiter of waiters) {
      const link = this.#parts.coherence.links.of(group.read.id)
      if (!this.#serveOrQueue(group, waiter, link, false)) this.#sendOnCaller(group, [waiter])
    }
    this.#removeIfIdle(group)
  }

  #sendAhead(group: ReadGroup): void {
    const callers = [
      ...(group.inFlight?.takeBackCallers() ?? []),
      ...(group.next ?? []),
      ...(group.parked ?? []),
    ]
    for (const [place, waiter] of callers.entries()) this.#count(group.read.id, waiter, place > 0)
    if (callers.length > 0) this.#sendOnCaller(group, callers)
    group.inFlight = group.next = group.parked = undefined
    this.#removeIfIdle(group)
  }

  #count(id: string, waiter: Waiter, isShared: boolean): void {
    if (waiter.outcome !== 'copy') return
    waiter.outcome = isShared ? 'shared' : 'redis'
    this.#parts.hotness.read(id, 'client', isShared)
    if (isShared) this.#parts.tier.admission.earn(1)
  }

  #groupOf(read: HeldRead): ReadGroup {
    const groups = this.#groups.get(read.id)
    const known = groups?.find((group) => group.read.signature === read.signature)
    if (known) return known
    const group = new ReadGroup(read)
    this.#groups.set(read.id, groups ? [...groups, group] : Array.of(group))
    return group
  }

  #removeIfIdle(group: ReadGroup): void {
    if (group.inFlight !== undefined || group.parked?.size) return
    const { id } = group.read
    const groups = this.#groups.get(id) ?? []
    if (groups.length > 1)
      this.#groups.set(
        id,
        groups.filter((other) => other !== group),
      )
    else if (groups[0] === group) this.#groups.delete(id)
  }
}

/** Publishes the outcome from the caller's own promise, since it may be decided in another caller's async context. */
function published(id: string, waiter: Waiter): Promise<unknown> {
  return waiter.answer.finally(() => publishRead('client', id, waiter.outcome))
}
