import { startCluster } from '@hotkeep/testkit'
import { Cluster } from 'ioredis'
import { describe, expect, onTestFinished, test } from 'vitest'
import { CLIENTS, readLocally, setUp } from '../fixture.js'

const RULES = [{ match: 'k' }, { match: 'chat*', fence: false }]

function duplicateOf(client) {
  const duplicate = client.duplicate()
  duplicate.on('error', () => {})
  onTestFinished(() => duplicate.disconnect())
  return duplicate
}

/** An instance that holds `k` as 'old', and hears of no change from now on. */
async function holdingOld(options = {}, clientOptions = {}) {
  const { plain, proxied } = await setUp()
  const { cache, redis, link } = await proxied({ rules: RULES, maxStale: '1h', ...options }, clientOptions)
  await plain.set('k', 'old')
  await readLocally(cache, () => redis.get('k'))
  link('receiver').holdReplies()
  return { plain, cache, redis }
}

const WRITES = {
  'a command': (client) => client.set('k', 'new'),
  'a pipeline': (client) => client.pipeline().set('other', 1).set('k', 'new').exec(),
  'a transaction': (client) => client.multi().set('k', 'new').exec(),
  'a script': (client) => client.eval("redis.call('SET', 'k', 'new')", 0),
  'a script that fails halfway': (client) =>
    client.eval("redis.call('SET', 'k', 'new') error('late')", 0).catch(() => {}),
}

const MESSAGES = [
  ['subscribe', 'message'],
  ['subscribe', 'messageBuffer'],
  ['psubscribe', 'pmessage'],
  ['psubscribe', 'pmessageBuffer'],
]

describe.each(['tracking', 'broadcast'])('with %s, a read sees', (invalidation) => {
  test.each(Object.keys(WRITES))('what a duplicate has written by %s', async (name) => {
    const { redis } = await holdingOld({ invalidation })
    await WRITES[name](duplicateOf(redis))
    expect(await redis.get('k')).toBe('new')
  })

  test('the data of a job that a duplicate has popped', async () => {
    const { plain, redis } = await holdingOld({ invalidation })
    const popped = duplicateOf(redis).blpop('jobs', 0)
    await plain.multi().set('k', 'new').rpush('jobs', 'k').exec()
    await popped
    expect(await redis.get('k')).toBe('new')
  })

  test.each(MESSAGES)('the change that a message announces, after %s and in %s', async (subscribe, event) => {
    const { plain, redis } = await holdingOld({ invalidation })
    const subscriber = duplicateOf(duplicateOf(redis))
    await subscriber[subscribe]('changes')
    const read = new Promise((resolve) => subscriber.on(event, () => resolve(redis.get('k'))))
    await plain.multi().set('k', 'new').publish('changes', 'k').exec()
    expect(await read).toBe('new')
  })
})

test.each([{ keyPrefix: 'shop:' }, { enableAutoPipelining: true }])(
  'a write on a duplicate is seen under %o',
  async (clientOptions) => {
    const { proxied } = await setUp()
    const { cache, redis, link } = await proxied({ rules: RULES, maxStale: '1h' }, clientOptions)
    await readLocally(cache, () => redis.get('k'))
    link('receiver').holdReplies()
    await duplicateOf(redis).set('k', 'new')
    expect(await redis.get('k')).toBe('new')
  },
)

test('reads, writes of keys with no rule and channels with `fence: false` raise no fence', async () => {
  const { plain, cache, redis } = await holdingOld()
  const [duplicate, subscriber] = [duplicateOf(redis), duplicateOf(redis)]
  await subscriber.subscribe('chat')
  const heard = new Promise((resolve) => subscriber.on('message', resolve))
  await Promise.all([duplicate.get('k'), duplicate.set('session', 1), duplicate.lpop('jobs')])
  await Promise.all([duplicate.publish('news', 1), plain.publish('chat', 'hello'), heard])
  expect(cache.stats().fences).toBe(0)
})

test.each(CLIENTS)('a duplicate of $title can have a cache of its own', async ({ Client, options }) => {
  const { connect, wrap } = await setUp()
  const first = wrap(connect(options, Client), { rules: RULES })
  const second = wrap(duplicateOf(first.client), { rules: RULES })
  for (let round = 0; round < 20; round++) {
    await second.client.set('k', round)
    expect(await first.client.get('k')).toBe(String(round))
    for (const cache of [first, second]) await readLocally(cache, () => cache.client.get('k'))
  }
})

test("a Cluster's duplicate is watched too", async () => {
  const cluster = await startCluster()
  onTestFinished(() => cluster.stop())
  const client = new Cluster(cluster.nodes.map(({ host, port }) => ({ host, port })))
  onTestFinished(() => client.disconnect())
  // A broadcast copy hears of no write by a plain client, so only the fence can end it.
  const cache = (await setUp()).wrap(client, { rules: RULES, maxStale: '1h', invalidation: 'broadcast' })
  const [writer, subscriber] = [duplicateOf(cache.client), duplicateOf(cache.client)]
  await readLocally(cache, () => cache.client.get('k'))
  await writer.set('k', 'written')
  expect(await readLocally(cache, () => cache.client.get('k'))).toBe('written')

  await subscriber.subscribe('changes')
  const read = new Promise((resolve) => subscriber.on('message', () => resolve(cache.client.get('k'))))
  await client.set('k', 'announced')
  await client.publish('changes', 'k')
  expect(await read).toBe('announced')
})
