import { serveCalls } from '@hotkeep/testkit'
import { Redis } from 'ioredis'
import { LOCKS, type LockName } from './locks.js'

export interface Contest {
  /** Times that the lock was held. */
  turns: number
  /** Turns whose holder was another caller than the last. */
  handOvers: number
}

const redis = new Redis(process.argv[2] as string)

serveCalls({
  /** Each caller takes the lock again and again. Under it, it reads and rewrites `<turns> <holder>` in `key`. */
  async contend(lock: LockName, key: string, callers: number, ms: number): Promise<Contest> {
    const contest = { turns: 0, handOvers: 0 }
    const end = performance.now() + ms
    async function loop(caller: string): Promise<void> {
      while (performance.now() < end) {
        await LOCKS[lock](redis, `lock:${key}`, async () => {
          const [turns = 0, holder] = (await redis.get(key))?.split(' ') ?? []
          await redis.set(key, `${Number(turns) + 1} ${caller}`)
          contest.turns++
          if (holder !== caller) contest.handOvers++
        })
      }
    }
    await Promise.all(Array.from({ length: callers }, (_, caller) => loop(`${process.pid}/${caller}`)))
    return contest
  },
})
