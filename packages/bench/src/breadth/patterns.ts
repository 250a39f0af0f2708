import { flashSale, onlineCount, withTtl } from 'hotkeep/patterns'
import { flat, giving, listOf, loadAll } from './call.js'
import type { Group } from './group.js'

export const patterns: Group = {
  input: 'members or users',
  sizes: [1, 100, 1000, 10_000],
  settings: ['standalone', 'Cluster'],
  async setUp(fixture, count) {
    const { client } = await fixture.open()
    const users = listOf(count, (index) => `user:${index}`)
    const expiring = withTtl(client, '10m')
    const written = (write: (key: string) => unknown) => ({
      ...giving(count, () => write('collection')),
      beforeOperation: () => client.del('collection'),
    })
    const [fields, scored] = [loadAll(users), users.flatMap((user, score) => [score, user])]
    const online = onlineCount(client, 'online')
    fixture.defer(() => online.close())
    const beatAll = () => {
      for (const user of users) online.heartbeat(user)
      return online.flush()
    }
    const saleWithRoom = async (name: string) => {
      const sale = flashSale(client, name)
      await sale.open({ stock: count + 1 })
      const outcomes = await Promise.all(users.map((user) => sale.enter(user)))
      return { sale, winners: outcomes.filter(({ won }) => won).length }
    }
    const { sale } = await saleWithRoom('standing')
    let passing = sale
    return {
      'withTtl: hset': written((key) => expiring.hset(key, fields)),
      'withTtl: sadd': written((key) => expiring.sadd(key, users)),
      'withTtl: lpush': written((key) => expiring.lpush(key, users)),
      'withTtl: rpush': written((key) => expiring.rpush(key, users)),
      'withTtl: zadd': written((key) => expiring.zadd(key, scored)),
      'onlineCount: a heartbeat each, flush': giving(undefined, beatAll),
      'onlineCount: count': {
        ...giving(true, async () => Math.abs((await online.count()) / count - 1) < 0.05),
        beforeRound: beatAll,
      },
      'onlineCount: a heartbeat each, close': giving(undefined, () => {
        const closing = onlineCount(client, 'closing')
        for (const user of users) closing.heartbeat(user)
        return closing.close()
      }),
      'flashSale: open, all enter': giving(
        count,
        async (index) => (await saleWithRoom(`sale${index}`)).winners,
      ),
      'flashSale: winners': giving(count, async () => (await sale.winners()).length),
      'flashSale: status': flat(giving({ stock: count + 1, left: 1 }, () => sale.status())),
      'flashSale: restock': flat(giving(undefined, () => sale.restock(1))),
      'flashSale: giveBack': {
        ...flat(giving(true, (index) => sale.giveBack(`late:${index}`))),
        beforeOperation: (index) => sale.enter(`late:${index}`),
      },
      'flashSale: take and ack all': {
        ...giving(count, async () => {
          let acked = 0
          for (;;) {
            const taken = await passing.take({ count: 100 })
            if (taken.length === 0) return acked
            acked += (await Promise.all(taken.map(({ userId }) => passing.ack(userId)))).filter(
              Boolean,
            ).length
          }
        }),
        async beforeOperation(index) {
          passing = (await saleWithRoom(`passing${index}`)).sale
        },
      },
      'flashSale: remove': { ...giving(undefined, () => sale.remove()), once: true },
    }
  },
}
