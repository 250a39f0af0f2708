import { clearInterval } from 'node:timers'
import { every } from '../base/background.js'
import { CLOCK_LAG_MS, type Clock } from '../base/clock.js'
import type { Connection } from '../driver/connection.js'
import { isRefusal, isReplyError, unlessRefused } from '../driver/refusal.js'
import type { Lease } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import type { Registry } from './registry.js'

/** Three beats to a lease, so that one late answer suspends nothing. */
const BEATS_PER_LEASE = 3
/** After a refused registration, beats are plain PINGs for this long. */
const REGISTER_AGAIN_MS = 10_000

export interface HeartbeatParts {
  reader: Pick<Connection, 'send'>
  /** Undefined where the reader is its own receiver. */
  pingReceiver(): Promise<unknown> | undefined
  tier: Pick<LocalTier, 'fence' | 'isResting'>
  registry: Registry | undefined
  lease: Lease
  clock: Clock
  maxStaleMs: number
  isCluster: boolean
  /** Asked before each beat and before its answer counts: is the caller's client still on this node? */
  isCurrent(): boolean
  onAnswer(): void
  onLate(): void
  onFailure(error: unknown): void
  /** The data or the Cluster has changed in a way that Redis does not announce. */
  onUnannounced(): void
}

/**
 * Proves a link alive. A beat sent at time t and answered on each of its connections shows that tracking was
 * on at t, and that every invalidation from before t has arrived. So copies may be served until
 * t + maxStale, however late the answer comes and whatever happens next.
 */
export class Heartbeat {
  /** How long the quicker of the last two beats took. One that met a stall says nothing of the distance. */
  roundTripMs = 0
  #lastMs = Number.POSITIVE_INFINITY
  readonly #parts: HeartbeatParts
  readonly #timer: NodeJS.Timeout
  #registerAt = 0
  #epoch: string | undefined
  #stopped = false

  constructor(parts: HeartbeatParts) {
    this.#parts = parts
    this.#timer = every(parts.maxStaleMs / BEATS_PER_LEASE, () => this.#isSpare() || this.beat())
    this.beat()
  }

  beat(): void {
    const { pingReceiver, registry, lease, tier, clock, maxStaleMs, isCluster } = this.#parts
    const { isCurrent, onAnswer, onLate, onFailure } = this.#parts
    if (this.#stopped || !isCurrent()) return
    const sentAt = clock.now()
    if (sentAt >= lease.until) onLate()
    const { fence } = tier
    Promise.all([this.#register(sentAt), pingReceiver(), this.#checkEpoch()]).then(
      () => {
        if (this.#stopped || !isCurrent()) return
        lease.until = Math.max(lease.until, sentAt + maxStaleMs - CLOCK_LAG_MS)
        // A Cluster node that has stepped down still answers a PING.
        if (!isCluster || registry?.isRegistered) lease.fence = Math.max(lease.fence, fence)
        const tookMs = clock.now() - sentAt
        this.roundTripMs = Math.min(tookMs, this.#lastMs)
        this.#lastMs = tookMs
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
    const { lease, clock, maxStaleMs, tier } = this.#parts
    return tier.isResting && lease.until - clock.now() > maxStaleMs / 2
  }

  /** The reader's half of a beat. A node that was demoted answers it with MOVED, which fails the link. */
  async #register(now: number): Promise<unknown> {
    const { reader, registry, onUnannounced } = this.#parts
    if (registry === undefined || now < this.#registerAt) return reader.send('ping')
    try {
      return (await registry.register()) || onUnannounced()
    } catch (error) {
      const isMigrating = isReplyError(error) && /^(ASK|TRYAGAIN)\b/.test(error.message)
      if (!isRefusal(error) && !isMigrating) throw error
      this.#registerAt = now + REGISTER_AGAIN_MS
      // The copies that counted on it have nothing left to show a change by.
      if (registry.isRegistered && !this.#parts.isCluster) onUnannounced()
      registry.forget()
      return reader.send('ping')
    }
  }

  /** A Cluster's epoch rises with each failover and resharding. */
  async #checkEpoch(): Promise<void> {
    const { reader, isCluster, onUnannounced } = this.#parts
    if (!isCluster) return
    const info = await unlessRefused(reader.send('cluster', ['INFO']))
    const epoch = /^cluster_current_epoch:(\d+)/m.exec(String(info))?.[1]
    if (this.#epoch !== undefined && epoch !== this.#epoch) onUnannounced()
    this.#epoch = epoch
  }
}
