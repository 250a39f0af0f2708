import { systemClock } from '../base/clock.js'
import { HotkeepError } from '../base/errors.js'
import { clearTimeout, setTimeout, sleep } from '../base/platform.js'
import type { Argument } from '../base/script.js'
import { type Client, WRAPPED } from '../driver/client.js'
import { confirmGrant, type Grant, LockLease } from './lock-lease.js'
import { releaseAndAcquire, TOKENS_PER_GRANT } from './lock-scripts.js'
import type { HandOver, LockSubscriber } from './lock-subscriber.js'
import { watchForResend } from './resend.js'

/** A waiting client loses its place after this long, or its TTL if less, unless it asks again. */
const PLACE_TTL_MS = 3000
/**
 * For this long after a grant, the lock may pass between this client's callers without returning to Redis,
 * ahead of other clients' waiters.
 */
const SHARING_MS = 5
/** How long Redis gets to answer a caller who does not wait for the lock. */
const ANSWER_MS = 1000
/** The pause before a grant that the replicas did not confirm is asked for again. */
const RETRY_MS = 100

/** Settles a `withLock` call whose function has ended. `wasOwner` is false if Redis had lost the lock by then. */
export type Settle = (wasOwner: boolean) => void

/** One call of `withLock`. */
export interface Request {
  ttlMs: number
  waitMs: number
  /** Runs the caller's function. It never rejects. */
  run(token: number, lease: LockLease): Promise<Settle>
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
  readonly #subscriber: LockSubscriber
  readonly #onEmpty: () => void
  /**
   * Set for `cache.client`, which raises its fence when a script replies (P5). Each holder then needs a reply
   * of its own, so a grant can neither arrive by pub/sub nor be passed on from the previous caller.
   */
  readonly #needsReply: boolean
  #first: Waiter | undefined
  #last: Waiter | undefined
  #serving = false
  #isHeld = false
  /** Set while Redis grants the lock but its replicas do not confirm that. */
  #unconfirmed: unknown
  #ticket = ''
  /** The ticket that the next command releases, and the last token used under it. */
  #toRelease: [ticket: string, token: number] = ['', 0]
  /** Callers whose functions have ended, and who wait to hear that the lock was theirs to the end. */
  readonly #finished: Settle[] = []
  /** The TTL of the grant that they held. */
  #ttlMs = 0

  /** After `onEmpty`, the queue must not be joined. */
  constructor(redis: Client, key: string, subscriber: LockSubscriber, onEmpty: () => void) {
    this.#redis = redis
    this.#key = key
    this.#subscriber = subscriber
    this.#onEmpty = onEmpty
    this.#needsReply = WRAPPED in redis
  }

  join(request: Request): void {
    const refusal = request.waitMs === 0 ? this.#refusal() : undefined
    if (refusal) {
      if (!this.#serving) this.#onEmpty()
      request.reject(refusal)
      return
    }
    const ms = request.waitMs || Math.min(request.ttlMs, ANSWER_MS)
    const timer = setTimeout(() => this.#fail(waiter, this.#timeout(request, ms)), ms).unref()
    const waiter: Waiter = { request, timer, left: false, next: undefined }
    if (this.#first && this.#last) this.#last.next = waiter
    else this.#first = waiter
    this.#last = waiter
    if (!this.#serving) void this.#serve()
  }

  /** Why a caller who does not wait cannot have the lock, if that is known without asking Redis. */
  #refusal(): unknown {
    if (this.#redis.status === 'reconnecting') return timeout('was not asked for, as Redis is not connected')
    return this.#isHeld || this.#first ? (this.#unconfirmed ?? timeout(TAKEN)) : undefined
  }

  #timeout({ waitMs }: Request, ms: number): unknown {
    const cause = waitMs === 0 ? ', as Redis did not answer' : ''
    return this.#unconfirmed ?? timeout(`was not granted within ${ms} ms${cause}`)
  }

  #leave(waiter: Waiter): void {
    clearTimeout(waiter.timer)
    waiter.left = true
    while (this.#first?.left) this.#first = this.#first.next
  }

  #fail(waiter: Waiter, error: unknown): void {
    if (waiter.left) return
    this.#leave(waiter)
    if (!this.#first) this.#subscriber.listeners.get(this.#ticket)?.()
    waiter.request.reject(error)
  }

  async #serve(): Promise<void> {
    this.#serving = true
    while (this.#first) {
      this.#ticket = this.#subscriber.newTicket()
      const grant = await this.#acquire(this.#ticket)
      this.#subscriber.listeners.delete(this.#ticket)
      this.#toRelease = [this.#ticket, 0]
      if (!grant) continue
      this.#ttlMs = grant.ttlMs
      this.#isHeld = true
      await this.#use(grant)
      this.#isHeld = false
    }
    this.#onEmpty()
    this.#release()
  }

  /** Waits for the lock on behalf of whoever is first. Undefined if nobody is left, or Redis failed. */
  async #acquire(ticket: string): Promise<Grant | undefined> {
    for (let ask = 1, waiter = this.#first; waiter; ask++, waiter = this.#first) {
      const { ttlMs, waitMs } = waiter.request
      const placeTtl = waitMs === 0 ? 0 : Math.min(ttlMs, PLACE_TTL_MS)
      // The message that hands the lock over may come before this request's reply.
      let wake: (handOver?: HandOver) => void = () => {}
      const woken = new Promise<HandOver | undefined>((resolve) => {
        wake = resolve
      })
      this.#subscriber.listeners.set(ticket, wake)
      const askedAt = systemClock.now()
      const args = [ticket, ttlMs, placeTtl, this.#needsReply ? 0 : ask]
      let reply: number
      try {
        reply = await this.#releaseAndAsk(args)
      } catch (error) {
        if (this.#toRelease[0]) this.#release()
        this.#fail(waiter, error)
        return undefined
      }
      this.#toRelease = ['', 0]
      if (reply <= 0) this.#unconfirmed = undefined

      if (reply <= 0 && waitMs === 0) {
        this.#fail(waiter, timeout(TAKEN))
      } else if (reply <= 0 && this.#first) {
        this.#subscriber.keepOpen()
        const timer = setTimeout(wake, Math.min(1 - reply, placeTtl / 3)).unref()
        const handOver = await woken
        clearTimeout(timer)
        // Only a grant that answers this request is known to have begun after `askedAt`.
        if (handOver?.ask === ask) reply = handOver.firstToken
      }
      if (reply <= 0 || !this.#first) continue
      const grant = { redis: this.#redis, key: this.#key, ticket, ttlMs, firstToken: reply, askedAt }
      if (!(await this.#isConfirmed(grant, waiter))) continue
      // A grant that came late, or for a caller who has left, is renewed by asking again.
      if (this.#first?.request.ttlMs === ttlMs && systemClock.now() - askedAt < ttlMs / 2) return grant
    }
    return undefined
  }

  /** A caller who may wait goes on waiting, since a failover is usually over in seconds. */
  async #isConfirmed(grant: Grant, waiter: Waiter): Promise<boolean> {
    try {
      await confirmGrant(grant)
      this.#unconfirmed = undefined
      return true
    } catch (error) {
      this.#unconfirmed = error
      if (waiter.request.waitMs === 0) this.#fail(waiter, error)
      else await sleep(RETRY_MS)
      return false
    }
  }

  /**
   * Runs waiting callers one after another under one grant. The release tells them all whether it was lost. But a
   * caller must not wait long for a later one's function, so if that runs on, Redis is asked without releasing.
   */
  async #use(grant: Grant): Promise<void> {
    const lease = new LockLease(grant)
    const holders = this.#needsReply ? 1 : TOKENS_PER_GRANT
    const shareUntil = systemClock.now() + SHARING_MS
    let timer: NodeJS.Timeout | undefined
    let checking: Promise<void> | undefined
    const check = () => {
      timer = undefined
      checking = this.#settleFinished(lease.isStillOwner())
    }
    for (let held = 0; held < holders; held++) {
      const waiter = this.#first
      if (waiter?.request.ttlMs !== grant.ttlMs || lease.loss()) break
      if (held > 0 && systemClock.now() >= shareUntil) break
      if (held > 0) timer ??= setTimeout(check, SHARING_MS)
      this.#leave(waiter)
      this.#toRelease[1] = grant.firstToken + held
      this.#finished.push(await waiter.request.run(grant.firstToken + held, lease))
    }
    clearTimeout(timer)
    lease.end()
    // If the release overtook the check, as it can when both are resent, the check would report a loss.
    if (checking) await checking
  }

  /** Releases `#toRelease`, and makes the request that `args` describe. Resolves to the reply to that request. */
  async #releaseAndAsk(args: Argument[]): Promise<number> {
    const reply = releaseAndAcquire(this.#redis, [this.#key], [...this.#toRelease, ...args])
    if (this.#finished.length > 0) {
      // A release that is resent finds that its first run has given the lock away, which is no loss.
      const mayBeResent = watchForResend(this.#redis)
      void this.#settleFinished(
        reply.then(([, owned]) => Number(owned) === 1 || (Number(owned) === 0 && mayBeResent())),
      )
    }
    return Number((await reply)[0])
  }

  /** If this fails, the lock or the place expires by itself. */
  #release(): void {
    this.#releaseAndAsk(['']).catch(() => {})
  }

  /** Where Redis fails or is silent, the callers get their results, as their functions ended within the TTL. */
  async #settleFinished(answer: Promise<boolean>): Promise<void> {
    const finished = this.#finished.splice(0)
    let timer: NodeJS.Timeout | undefined
    const wasOwner = await new Promise<boolean>((resolve) => {
      timer = setTimeout(() => resolve(true), Math.min(this.#ttlMs, PLACE_TTL_MS)).unref()
      answer.then(resolve, () => resolve(true))
    })
    clearTimeout(timer)
    for (const settle of finished) settle(wasOwner)
  }
}

const TAKEN = 'is taken, and wait is 0ms'

function timeout(what: string): HotkeepError {
  return new HotkeepError('LOCK_TIMEOUT', `The lock ${what}, so the function did not run`)
}
