import { systemClock } from '../base/clock.js'
import { HotkeepError } from '../base/errors.js'
import { type Client, WRAPPED } from '../driver/client.js'
import type { Bell, HandOver } from './lock-bell.js'
import { exchange, TOKENS_PER_GRANT } from './lock-scripts.js'
import { type Grant, Tenure } from './lock-tenure.js'

/** A waiting client loses its place after this long, or its TTL if less, unless it asks again. */
const PATIENCE_MS = 3000
/** For how long after a grant it may pass from caller to caller, ahead of other clients' waiters. */
const SHARING_MS = 5

/** One call of `withLock`. */
export interface Request {
  ttlMs: number
  waitMs: number
  /** Runs the caller's function, and resolves to what settles the call. It never rejects. */
  run(token: number, tenure: Tenure): Promise<() => void>
  reject(error: unknown): void
}

interface Waiter {
  request: Request
  timer: NodeJS.Timeout
  left: boolean
  next: Waiter | undefined
}

/**
 * One client's callers of one lock, in order. Together they take one place in Redis's queue, so the load
 * on Redis does not grow with their number.
 */
export class LockQueue {
  readonly #redis: Client
  readonly #key: string
  readonly #bell: Bell
  readonly #onEmpty: () => void
  /**
   * `cache.client` brings its copies up to date on a script's reply. So there each holder needs a reply of
   * its own, and a grant can come neither by message nor from the last caller.
   */
  readonly #needsReply: boolean
  #first: Waiter | undefined
  #last: Waiter | undefined
  #serving = false
  #ticket = ''
  /** The ticket that the next command gives up, and the last token used under it. */
  #spent: [ticket: string, token: number] = ['', 0]

  /** After `onEmpty`, the queue must not be joined. */
  constructor(redis: Client, key: string, bell: Bell, onEmpty: () => void) {
    this.#redis = redis
    this.#key = key
    this.#bell = bell
    this.#onEmpty = onEmpty
    this.#needsReply = WRAPPED in redis
  }

  join(request: Request): void {
    if (request.waitMs === 0 && this.#serving) {
      request.reject(timeout(0))
      return
    }
    // With no wait, Redis still gets as long as the TTL to answer.
    const ms = request.waitMs || request.ttlMs
    const timer = setTimeout(() => this.#fail(waiter, timeout(ms)), ms).unref()
    const waiter: Waiter = { request, timer, left: false, next: undefined }
    if (this.#first && this.#last) this.#last.next = waiter
    else this.#first = waiter
    this.#last = waiter
    if (!this.#serving) void this.#serve()
  }

  #leave(waiter: Waiter): void {
    clearTimeout(waiter.timer)
    waiter.left = true
    while (this.#first?.left) this.#first = this.#first.next
  }

  #fail(waiter: Waiter, error: unknown): void {
    if (waiter.left) return
    this.#leave(waiter)
    if (!this.#first) this.#bell.listeners.get(this.#ticket)?.()
    waiter.request.reject(error)
  }

  async #serve(): Promise<void> {
    this.#serving = true
    let settleLast: (() => void) | undefined
    let ttlMs = 0
    while (this.#first) {
      settleLast?.()
      settleLast = undefined
      this.#ticket = this.#bell.newTicket()
      const grant = await this.#acquire(this.#ticket)
      this.#bell.listeners.delete(this.#ticket)
      this.#spent = [this.#ticket, 0]
      if (!grant) continue
      ttlMs = grant.ttlMs
      settleLast = await this.#use(grant)
    }
    this.#onEmpty()
    // The last caller learns its result once the lock is free, so that it may then close the client.
    const timer = settleLast && setTimeout(settleLast, Math.min(ttlMs, PATIENCE_MS)).unref()
    await this.#release()
    clearTimeout(timer)
    settleLast?.()
  }

  /** Waits for the lock on behalf of whoever is first. Undefined if nobody is left, or Redis failed. */
  async #acquire(ticket: string): Promise<Grant | undefined> {
    for (let ask = 1, waiter = this.#first; waiter; ask++, waiter = this.#first) {
      const { ttlMs, waitMs } = waiter.request
      const patience = waitMs === 0 ? 0 : Math.min(ttlMs, PATIENCE_MS)
      // The bell may ring before the reply comes.
      let ring: (handOver?: HandOver) => void = () => {}
      const rung = new Promise<HandOver | undefined>((resolve) => {
        ring = resolve
      })
      this.#bell.listeners.set(ticket, ring)
      const askedAt = systemClock.now()
      const args = [...this.#spent, ticket, ttlMs, patience, this.#needsReply ? 0 : ask]
      let reply: number
      try {
        reply = Number(await exchange(this.#redis, [this.#key], args))
      } catch (error) {
        if (this.#spent[0]) void this.#release()
        this.#fail(waiter, error)
        return undefined
      }
      this.#spent = ['', 0]

      if (reply <= 0 && waitMs === 0) {
        this.#fail(waiter, timeout(0))
      } else if (reply <= 0 && this.#first) {
        this.#bell.keepOpen()
        const timer = setTimeout(ring, Math.min(1 - reply, patience / 3)).unref()
        const handOver = await rung
        clearTimeout(timer)
        // Only a grant that answers this request is known to have begun after `askedAt`.
        if (handOver?.ask === ask) reply = handOver.firstToken
      }
      // A grant that came late, or for a caller who has left, is renewed by asking again.
      if (reply > 0 && this.#first?.request.ttlMs === ttlMs && systemClock.now() - askedAt < ttlMs / 2) {
        return { redis: this.#redis, key: this.#key, ticket, ttlMs, firstToken: reply, askedAt }
      }
    }
    return undefined
  }

  /** Runs callers under one grant. Resolves to what settles the last of them. */
  async #use(grant: Grant): Promise<(() => void) | undefined> {
    const tenure = new Tenure(grant)
    const holders = this.#needsReply ? 1 : TOKENS_PER_GRANT
    const shareUntil = systemClock.now() + SHARING_MS
    let settle: (() => void) | undefined
    for (let held = 0; held < holders; held++) {
      const waiter = this.#first
      if (waiter?.request.ttlMs !== grant.ttlMs || tenure.loss()) break
      if (held > 0 && systemClock.now() >= shareUntil) break
      settle?.()
      this.#leave(waiter)
      this.#spent[1] = grant.firstToken + held
      settle = await waiter.request.run(grant.firstToken + held, tenure)
    }
    tenure.end()
    return settle
  }

  /** If this fails, the lock or the place expires by itself. */
  #release(): Promise<unknown> {
    return exchange(this.#redis, [this.#key], [...this.#spent, '']).catch(() => {})
  }
}

function timeout(ms: number): HotkeepError {
  const what = ms === 0 ? 'is taken, and wait is 0ms' : `was not granted within ${ms} ms`
  return new HotkeepError('LOCK_TIMEOUT', `The lock ${what}, so the function did not run`)
}
