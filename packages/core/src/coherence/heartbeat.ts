import type { Redis } from 'ioredis'
import { CLOCK_LAG_MS, type Clock } from '../base/clock.js'
import { withDeadline } from '../base/deadline.js'
import type { Lease } from '../local/copy.js'
import { isRefusal, isReplyError, unlessRefused } from '../redis/refusal.js'
import type { Registry } from './registry.js'

/** Three beats to a lease, so that one late answer suspends nothing. */
const BEATS_PER_LEASE = 3
/** A link that is this silent is replaced. Until then it only suspends its copies. */
const GIVE_UP_MS = 3000
/** After a refused registration, beats are plain PINGs for this long. */
const REGISTER_AGAIN_MS = 10_000

export interface HeartbeatParts {
  receiver: Redis
  filler: Redis
  registry: Registry | undefined
  lease: Lease
  clock: Clock
  maxStaleMs: number
  isCluster: boolean
  /** Asked before each beat and before its answer counts: is the caller's client still on this node? */
  isCurrent(): boolean
  isResting(): boolean
  onAnswer(): void
  onLate(): void
  onFailure(error: unknown): void
  /** The data or the Cluster has changed in a way that Redis does not announce. */
  onUnannounced(): void
}

/**
 * Proves a link alive. A beat sent at time t and answered on both connections shows that tracking was
 * on at t, and that every invalidation from before t has arrived. So copies may be served until
 * t + maxStale, however late the answer comes and whatever happens next.
 */
export class Heartbeat {
  readonly #parts: HeartbeatParts
  readonly #timer: NodeJS.Timeout
  #registerAt = 0
  #epoch: string | undefined
  #stopped = false

  constructor(parts: HeartbeatParts) {
    this.#parts = parts
    this.#timer = setInterval(
      () => this.#isSpare() || this.beat(),
      parts.maxStaleMs / BEATS_PER_LEASE,
    ).unref()
    this.beat()
  }

  beat(): void {
    const { receiver, filler, lease, clock, maxStaleMs, isCurrent, onAnswer, onLate, onFailure } = this.#parts
    if (this.#stopped || !isCurrent()) return
    const sentAt = clock.now()
    if (sentAt >= lease.until) onLate()
    filler.stream.cork()
    const answers = Promise.all([receiver.ping(), this.#register(sentAt), this.#checkEpoch()])
    filler.stream.uncork()
    withDeadline(answers, maxStaleMs + GIVE_UP_MS, 'a heartbeat').then(
      () => {
        if (this.#stopped || !isCurrent()) return
        lease.until = Math.max(lease.until, sentAt + maxStaleMs - CLOCK_LAG_MS)
        if (clock.now() < lease.until) onAnswer()
      },
      (error: unknown) => this.#stopped || onFailure(error),
    )
  }

  stop(): void {
    this.#stopped = true
    clearInterval(this.#timer)
  }

  /** While nothing is being served, a late answer costs nothing, so every second beat is left out. */
  #isSpare(): boolean {
    const { lease, clock, maxStaleMs, isResting } = this.#parts
    return isResting() && lease.until - clock.now() > maxStaleMs / 2
  }

  /** The filler's half of a beat. A node that was demoted answers it with MOVED, which fails the link. */
  async #register(now: number): Promise<unknown> {
    const { filler, registry, onUnannounced } = this.#parts
    if (registry === undefined || now < this.#registerAt) return filler.ping()
    try {
      return (await registry.register()) || onUnannounced()
    } catch (error) {
      const isMigrating = isReplyError(error) && /^(ASK|TRYAGAIN)\b/.test(error.message)
      if (!isRefusal(error) && !isMigrating) throw error
      this.#registerAt = now + REGISTER_AGAIN_MS
      // The copies that counted on it have nothing left to show a change by.
      if (registry.isRegistered && !this.#parts.isCluster) onUnannounced()
      registry.forget()
      return filler.ping()
    }
  }

  /** A Cluster's epoch rises with each failover and resharding. */
  async #checkEpoch(): Promise<void> {
    const { filler, isCluster, onUnannounced } = this.#parts
    if (!isCluster) return
    const info = await unlessRefused(filler.cluster('INFO'))
    const epoch = /^cluster_current_epoch:(\d+)/m.exec(String(info))?.[1]
    if (this.#epoch !== undefined && epoch !== this.#epoch) onUnannounced()
    this.#epoch = epoch
  }
}
