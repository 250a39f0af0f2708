import { serveCalls } from '@hotkeep/testkit'
import { createHotCache } from 'hotkeep'
import { flashSale, onlineCount, update, withLock } from 'hotkeep/patterns'
import { Redis } from 'ioredis'

const [url, wrap] = process.argv.slice(2)
const plain = new Redis(url, { retryStrategy: () => 5, maxRetriesPerRequest: null }).on('error', () => {})
const cache = wrap && createHotCache(plain, { rules: [{ match: '*', threshold: 1 }] })
const redis = cache ? cache.client : plain
await (cache ? cache.ready() : plain.ping())

/** Runs `count` operations from `callers` loops. */
function inLoops(count, callers, operation) {
  let next = 0
  const loop = async () => {
    while (next < count) await operation(next++)
  }
  return Promise.all(Array.from({ length: callers }, loop))
}

serveCalls({
  ready: () => true,
  incrementByUpdate: (key, count) => inLoops(count, 4, () => update(redis, key, (old) => Number(old) + 1)),

  /** Gives each value that it read, with the token that it held. */
  async incrementByLock(key, count, callers) {
    const turns = []
    await inLoops(count, callers, () =>
      withLock(redis, key, async ({ token }) => {
        const value = Number(await redis.get(key))
        await redis.set(key, value + 1)
        turns.push([value, token])
      }),
    )
    return turns
  },

  holdForever: (name, ttl) =>
    new Promise((held) => withLock(redis, name, ({ token }) => new Promise(() => held(token)), { ttl })),

  /** Enters users `first` to `first + count - 1`, each twice. Gives every answer that said "won". */
  async crowd(name, first, count) {
    const sale = flashSale(redis, name)
    const told = []
    await inLoops(count, 100, async (index) => {
      const user = `user-${first + index}`
      const answers = [await sale.enter(user), await sale.enter(user)]
      if (answers.some(({ won }) => won)) told.push([user, ...answers.map(({ position }) => position)])
    })
    return told
  },

  async visit(name, users) {
    const online = onlineCount(redis, name, { onlineFor: '10m' })
    for (const user of users) online.heartbeat(user)
    await online.close()
  },
})
