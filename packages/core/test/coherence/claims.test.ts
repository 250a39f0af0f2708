import { describe, expect, test } from 'vitest'
import { readLocally, setUp, setUpHolding } from '../fixture.js'

/** Commands by which one of many workers comes to own a job, each with what the producer has sent before it. */
const CLAIMS = {
  XREADGROUP: [addToStream, (redis) => redis.xreadgroup('GROUP', 'workers', 'me', 'STREAMS', 'jobs', '>')],
  XCLAIM: [abandonInStream, (redis) => redis.xclaim('jobs', 'workers', 'me', 0, '1-1')],
  XAUTOCLAIM: [abandonInStream, (redis) => redis.xautoclaim('jobs', 'workers', 'me', 0, '0-0')],
  ZREM: [(plain) => plain.zadd('jobs', 1, 'a', 2, 'b'), (redis) => redis.zrem('jobs', 'a', 'b')],
  SREM: [(plain) => plain.sadd('jobs', 'a'), (redis) => redis.srem('jobs', 'a')],
  LREM: [(plain) => plain.rpush('jobs', 'a'), (redis) => redis.lrem('jobs', 1, 'a')],
  HDEL: [(plain) => plain.hset('jobs', 'a', 1), (redis) => redis.hdel('jobs', 'a')],
  XREAD: [addToStream, (redis) => redis.xread('STREAMS', 'jobs', 0)],
  DEL: [(plain) => plain.set('jobs', 1), (redis) => redis.del('jobs')],
  UNLINK: [(plain) => plain.set('jobs', 1), (redis) => redis.unlink('jobs')],
  RENAME: [(plain) => plain.rpush('jobs', 'a'), (redis) => redis.rename('jobs', 'mine')],
}

async function addToStream(plain) {
  await plain.xgroup('CREATE', 'jobs', 'workers', '0', 'MKSTREAM')
  await plain.xadd('jobs', '1-1', 'key', 'k')
}

async function abandonInStream(plain) {
  await addToStream(plain)
  await plain.xreadgroup('GROUP', 'workers', 'crashed', 'STREAMS', 'jobs', '>')
}

describe.each(['tracking', 'broadcast'])('with %s', (invalidation) => {
  test.each(Object.keys(CLAIMS))('a worker that claims a job by %s reads its current data', async (name) => {
    const [produce, claim] = CLAIMS[name]
    const { plain, proxied } = await setUp()
    const { cache, redis, link } = await proxied({ rules: [{ match: 'k' }], maxStale: '1h', invalidation })
    await plain.set('k', 'old')
    await readLocally(cache, () => redis.get('k'))
    link('receiver').holdReplies()
    await plain.set('k', 'new')
    await produce(plain)
    expect(await redis.get('k')).toBe('old')

    await claim(redis)
    expect(await redis.get('k')).toBe('new')
  })
})

test('a claim that finds nothing raises no fence', async () => {
  const { plain, instance } = await setUpHolding()
  const cache = await instance({ maxStale: '1h' })
  const redis = cache.client
  await plain.xgroup('CREATE', 'stream', 'workers', '0', 'MKSTREAM')
  await readLocally(cache, () => redis.get('k'))
  await Promise.all([
    redis.xreadgroup('GROUP', 'workers', 'me', 'STREAMS', 'stream', '>'),
    redis.zrem('jobs', 'a'),
    redis.hdel('jobs', 'a'),
    redis.xread('STREAMS', 'stream', 0),
  ])
  expect(cache.stats().fences).toBe(0)
})

test('deleting a cached key is an invalidation, and raises no fence', async () => {
  const { plain, instance } = await setUpHolding()
  const cache = await instance({ maxStale: '1h' })
  await plain.set('product', 1)
  await readLocally(cache, () => cache.client.get('k'))
  expect(await cache.client.del('product')).toBe(1)
  expect(cache.stats().fences).toBe(0)
})
