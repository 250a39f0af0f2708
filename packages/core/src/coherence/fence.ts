import type { Clock } from '../base/clock.js'
import { withDeadline } from '../base/deadline.js'
import type { LocalTier } from '../local/tier.js'
import type { Link } from './link.js'
import type { Links } from './links.js'

/**
 * Makes every later local read at least as new as Redis is now. A lock needs that, because its reply
 * and the invalidation of the data that it guards travel on different sockets:
 *   1. another process writes v2 and releases the lock;  2. this one is granted the lock;
 *   3. it reads its copy, v1;                            4. the invalidation arrives, too late.
 */
export class Fence {
  readonly totals = { fences: 0, fenceTimeouts: 0 }
  readonly #links: Links
  readonly #tier: LocalTier
  readonly #clock: Clock
  readonly #timeoutMs: number
  #next: Promise<unknown> | undefined

  constructor(links: Links, tier: LocalTier, clock: Clock, maxStaleMs: number) {
    this.#links = links
    this.#tier = tier
    this.#clock = clock
    this.#timeoutMs = Math.min(maxStaleMs / 4, 250)
  }

  /** Undefined when there is nothing to wait for. It never rejects. */
  raise(): Promise<unknown> | undefined {
    if (this.#next || this.#tier.size + this.#tier.guards.filling === 0) return this.#next
    const draining: Link[] = []
    const now = this.#clock.now()
    for (const link of this.#links.all()) {
      if (now >= link.lease.busyUntil) continue
      link.absences.drop(this.#tier)
      // A broadcast may not have been sent yet, or ever, so waiting for it proves nothing.
      if (link.terms?.mode === 'tracking' && link.isServing) draining.push(link)
      else this.#tier.dropAll(link.lease)
    }
    if (draining.length === 0) return undefined
    // Sent in a microtask, so that all the replies of one packet share it.
    this.#next = Promise.resolve().then(() => {
      this.#next = undefined
      this.totals.fences++
      return Promise.all(draining.map((link) => this.#drain(link)))
    })
    return this.#next
  }

  #drain(link: Link): Promise<unknown> {
    return withDeadline(link.drain(), this.#timeoutMs, 'a fence').catch(() => {
      // With nothing held, and no fill until the next heartbeat, later fences need not wait for this link.
      this.totals.fenceTimeouts++
      link.distrust()
    })
  }
}
