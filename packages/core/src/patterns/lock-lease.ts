import { later } from '../base/background.js'
import { CLOCK_LAG_MS, systemClock } from '../base/clock.js'
import { HotkeepError, messageOf } from '../base/errors.js'
import { clearTimeout } from '../base/platform.js'
import type { Client } from '../driver/client.js'
import { extend } from './lock-scripts.js'
import { confirmReplicated } from './replicated.js'

/**
 * The share of a TTL that the holder relies on. The rest is a margin for clocks that run at different rates.
 */
const TRUSTED_SHARE = 0.99
/** How soon a failed extension is tried again, unless the next is due earlier. */
const RETRY_MS = 250

const GONE = 'Redis no longer has it for this holder, as after a flush, an eviction or a failover'

export function lockLost(reason = GONE): HotkeepError {
  return new HotkeepError('LOCK_LOST', `The lock was lost while it was in use: ${reason}`)
}

export interface Grant {
  redis: Client
  key: string
  ticket: string
  ttlMs: number
  firstToken: number
  /** When the request left. Redis began to count the TTL no earlier. */
  askedAt: number
}

/** Resolves when no failover can undo the grant or its latest extension. */
export function confirmGrant({ redis, key, ticket, ttlMs }: Grant): Promise<void> {
  return confirmReplicated(redis, key, extend.script, [ticket, ttlMs])
}

/** One grant of a lock, extended until `end()`. It counts as lost before Redis can give it to another. */
export class LockLease {
  readonly grant: Grant
  /** Called once, when the lease is found to be lost. */
  onLost: ((error: HotkeepError) => void) | undefined
  #confirmedAt: number
  #timer: NodeJS.Timeout | undefined
  #extending = false
  #ended = false
  #loss: HotkeepError | undefined
  /** Why the last extension failed, if it did. */
  #failure: string | undefined

  constructor(grant: Grant) {
    this.grant = grant
    this.#confirmedAt = grant.askedAt
    this.#schedule()
  }

  /** Why the lease is lost, if it is. It reads the clock, as a blocked event loop runs no timer. */
  loss(): HotkeepError | undefined {
    if (this.#remaining() <= 0) {
      const cause = this.#failure ? ` (${this.#failure})` : ''
      this.#lose(`Redis confirmed no extension within its ttl of ${this.grant.ttlMs} ms${cause}`)
    }
    return this.#loss
  }

  /** Asks Redis, which also extends the lock. If the answer is no, the lease is lost. */
  async isStillOwner(): Promise<boolean> {
    const { redis, key, ticket, ttlMs } = this.grant
    const isOwner = Number(await extend(redis, [key], [ticket, ttlMs])) === 1
    if (!isOwner) this.#lose(GONE)
    return isOwner
  }

  end(): void {
    this.#ended = true
    clearTimeout(this.#timer)
  }

  #remaining(): number {
    return this.#confirmedAt + this.grant.ttlMs * TRUSTED_SHARE - CLOCK_LAG_MS - systemClock.now()
  }

  #schedule(): void {
    const ms = Math.min(this.grant.ttlMs / 4, this.#remaining(), this.#failure ? RETRY_MS : Infinity)
    clearTimeout(this.#timer)
    if (!this.#ended) this.#timer = later(ms, () => this.#tick())
  }

  #tick(): void {
    if (this.loss()) return
    if (!this.#extending) void this.#extend()
    this.#schedule()
  }

  async #extend(): Promise<void> {
    const askedAt = systemClock.now()
    this.#extending = true
    try {
      if (await this.isStillOwner()) {
        await confirmGrant(this.grant)
        this.#confirmedAt = askedAt
        this.#failure = undefined
      }
    } catch (error) {
      this.#failure = messageOf(error)
      this.#schedule()
    }
    this.#extending = false
  }

  #lose(reason: string): void {
    if (this.#ended) return
    this.end()
    this.#loss = lockLost(reason)
    this.onLost?.(this.#loss)
  }
}
