import { setTimeout as sleep } from 'node:timers/promises'
import { withLock } from 'hotkeep/patterns'
import { Redis } from 'ioredis'
import { Mutex } from 'redis-semaphore'
import type { Workload } from '../harness/suite.js'

export type Lock = <Result>(redis: Redis, name: string, fn: () => Promise<Result>) => Promise<Result>

const RELEASE = "if redis.call('get', KEYS[1]) == ARGV[1] then return redis.call('del', KEYS[1]) end return 0"
/** Long enough that no contender gives up, however unfair it is. */
const WAIT_MS = 60_000

export const LOCKS = {
  hotkeep: (redis, name, fn) => withLock(redis, name, fn, { wait: `${WAIT_MS}ms` }),

  async 'redis-semaphore'(redis, name, fn) {
    const mutex = new Mutex(redis, name, { acquireTimeout: WAIT_MS })
    await mutex.acquire()
    try {
      return await fn()
    } finally {
      await mutex.release()
    }
  },

  /** It sleeps 1 ms, where redis-semaphore's default is 10 ms. It has no extension and no fencing token. */
  async 'a SETNX loop'(redis, name, fn) {
    const owner = crypto.randomUUID()
    if (!('release' in redis)) redis.defineCommand('release', { numberOfKeys: 1, lua: RELEASE })
    while (!(await redis.set(name, owner, 'PX', 10_000, 'NX'))) await sleep(1)
    try {
      return await fn()
    } finally {
      await (redis as Redis & { release(name: string, owner: string): Promise<number> }).release(name, owner)
    }
  },
} satisfies Record<string, Lock>

export type LockName = keyof typeof LOCKS

function uncontended(lock: Lock, url: string): Workload {
  const redis = new Redis(url)
  return {
    operation: (index) => lock(redis, `lock:${process.pid}`, async () => index),
    expected: (index) => index,
  }
}

export function hotkeep({ url }: { url: string }): Workload {
  return uncontended(LOCKS.hotkeep, url)
}

export function redisSemaphore({ url }: { url: string }): Workload {
  return uncontended(LOCKS['redis-semaphore'], url)
}

export function setnxLoop({ url }: { url: string }): Workload {
  return uncontended(LOCKS['a SETNX loop'], url)
}
