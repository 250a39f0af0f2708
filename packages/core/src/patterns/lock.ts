import { checkFunction, checkObject } from '../base/check.js'
import { type Duration, parseDuration } from '../base/duration.js'
import { type Client, checkClient } from '../driver/client.js'
import { ownKey } from './keys.js'
import { type LockLease, lockLost } from './lock-lease.js'
import { LockQueue, type Settle } from './lock-queue.js'
import { LockSubscriber } from './lock-subscriber.js'
import { perClient } from './per-client.js'

const DAY_MS = 86_400_000

export interface LockOptions {
  /** How long a holder that has died blocks others. From `'100ms'` to `'1d'`. Default `'10s'`. */
  ttl?: Duration | undefined
  /** How long to wait before rejecting with code `LOCK_TIMEOUT`. `'0ms'` tries once. Default `'30s'`. */
  wait?: Duration | undefined
}

export interface HeldLock {
  /** A safe integer, higher than every earlier holder's. Let the guarded store refuse writes with a lower one. */
  readonly token: number
  /** Aborts, with an error of code `LOCK_LOST`, if the lock is lost. */
  readonly signal: AbortSignal
}

const locksOf = perClient((redis) => ({
  subscriber: new LockSubscriber(redis),
  queues: new Map<string, LockQueue>(),
}))

/**
 * Runs `fn` while holding the lock `name`, and gives its result or error. If the lock was lost while `fn`
 * ran, it rejects with code `LOCK_LOST`. The lock is not re-entrant.
 */
export function withLock<Result>(
  redis: Client,
  name: string,
  fn: (lock: HeldLock) => Result | Promise<Result>,
  options: LockOptions = {},
): Promise<Result> {
  return new Promise((resolve, reject) => {
    checkClient(redis)
    checkFunction(fn, 'fn')
    const key = ownKey('lock', name)
    const { ttl, wait } = checkObject(options, 'options', ['ttl', 'wait'])
    const ttlMs = ttl === undefined ? 10_000 : parseDuration(ttl, 'ttl', 100, DAY_MS)
    const waitMs = wait === undefined ? 30_000 : parseDuration(wait, 'wait', 0, DAY_MS)

    async function hold([token, lease]: [number, LockLease]): Promise<Settle> {
      const controller = new AbortController()
      lease.onLost = (error) => controller.abort(error)
      try {
        const result = await fn({
          token,
          // A signal is costly to make, and most holders never look at it.
          get signal() {
            // After a blocked event loop, the timer that would find the loss has yet to run.
            lease.loss()
            return controller.signal
          },
        })
        const loss = lease.loss()
        if (loss) return () => reject(loss)
        return (wasOwner) => (wasOwner ? resolve(result) : reject(lockLost()))
      } catch (error) {
        return () => reject(error)
      } finally {
        lease.onLost = undefined
      }
    }

    // Chained here, so that `fn` runs in this caller's async context and not in that of the queue's first.
    let begin: (turn: [number, LockLease]) => void
    const held = new Promise<[number, LockLease]>((resolve) => {
      begin = resolve
    }).then(hold)
    const run = (token: number, lease: LockLease) => {
      begin([token, lease])
      return held
    }

    const { subscriber, queues } = locksOf(redis)
    const queue = queues.get(key) ?? new LockQueue(redis, key, subscriber, () => queues.delete(key))
    queues.set(key, queue)
    queue.join({ ttlMs, waitMs, run, reject })
  })
}
