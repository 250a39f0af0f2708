import { startProxy, until } from '@hotkeep/testkit'
import { describe, expect, test } from 'vitest'
import { DIRECTIONS } from './builds.js'
import { owned, setUp } from './fixture.js'

describe.each(DIRECTIONS)('$title', ({ from, to }) => {
  /** Each build's patterns, with a client of its own. */
  async function pair() {
    const { server } = await setUp()
    const side = async (build) => ({ ...(await build.patterns()), redis: server.client() })
    return { server, first: await side(from), second: await side(to) }
  }

  test('a lock keeps the other out, and is handed over with a higher token', async () => {
    const { first, second } = await pair()
    const name = 'account:{7}'
    const take = (wait) => second.withLock(second.redis, name, ({ token }) => token, { wait })
    let waiting
    const held = await first.withLock(first.redis, name, async ({ token }) => {
      await expect(take('0ms')).rejects.toMatchObject({ code: 'LOCK_TIMEOUT' })
      waiting = take('30s')
      await until(async () => (await first.redis.pubsub('CHANNELS', 'hk:@lock:*')).length > 0)
      return token
    })
    expect(await waiting).toBeGreaterThan(held)
  })

  test('a sale goes on with its stock, winners and unacknowledged orders', async () => {
    const { first, second } = await pair()
    const before = first.flashSale(first.redis, 'sneakers')
    await before.open({ stock: 4 })
    for (const user of ['ann', 'bob', 'cy']) await before.enter(user)
    await before.take({ count: 1 })
    await before.ack('ann')
    await before.giveBack('cy')

    const sale = second.flashSale(second.redis, 'sneakers')
    expect(await sale.open({ stock: 100 })).toBe(false)
    expect(await sale.status()).toEqual({ stock: 4, left: 2 })
    expect(await sale.take({ count: 10 })).toEqual([{ userId: 'bob', position: 2 }])
    expect(await sale.enter('bob')).toEqual({ won: true, position: 2 })
    expect(await sale.enter('cy')).toEqual({ won: false })
    expect(await sale.enter('di')).toEqual({ won: true, position: 4 })
    expect(await before.enter('ed')).toEqual({ won: true, position: 5 })
    expect(await sale.enter('flo')).toEqual({ won: false })
    expect(await sale.winners()).toEqual(['ann', 'bob', 'di', 'ed'])
  })

  test('an online count has the users of both, each once', async () => {
    const { first, second } = await pair()
    const before = first.onlineCount(first.redis, 'site')
    for (const user of ['ann', 7]) before.heartbeat(user)
    await before.close()
    const online = second.onlineCount(second.redis, 'site')
    expect(await online.count()).toBe(2)
    for (const user of [7, 'bob']) online.heartbeat(user)
    await online.flush()
    expect(await online.count()).toBe(3)
    await online.close()
  })

  test('a receipt still stops a resent command after the other has written to its key', async () => {
    const { server, first, second } = await pair()
    const proxy = await owned(startProxy(server.port))
    const lists = first.withTtl(server.client({ port: proxy.port }), '1h')
    await lists.rpush('events', 'a')
    proxy.find(() => true).holdReplies()
    const resent = lists.rpush('events', 'b')
    await until(async () => (await second.redis.llen('events')) === 2)
    await second.withTtl(second.redis, '1h').rpush('events', 'c')
    proxy.find(() => true).cut()
    expect(await resent).toBe(2)
    expect(await second.redis.lrange('events', 0, -1)).toEqual(['a', 'b', 'c'])
  })

  test('updates from both lose nothing', async () => {
    const { first, second } = await pair()
    const add = ({ update, redis }) => update(redis, 'total', (old) => Number(old) + 1)
    await Promise.all(Array.from({ length: 20 }, (_, at) => add(at % 2 ? first : second)))
    expect(await first.redis.get('total')).toBe('20')
  })
})
