import { sleep, until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { setUp } from '../fixture.js'
import { COLD, identityMap, isAwaited, stalled, TTL, times, unreachable } from './database.js'

test.each(['1d', 'never'])('under a ttl of %s, the tags of absent ids go with their entries', async (ttl) => {
  const { instance, plain } = await setUp()
  const cache = await instance(COLD)
  const options = { ttl, nullTtl: '10s', tags: (key) => [key] }
  await cache.getOrLoadMany(times(10_000, String), () => new Map([['7', 'real']]), options)
  const tags = await plain.keys('hk:default:~hk:tag:*')
  const lefts = await Promise.all(tags.map((name) => plain.pttl(name)))
  expect(tags).toHaveLength(10_000)
  expect(tags.filter((_, at) => lefts[at] > 30_000 || lefts[at] === -1)).toEqual(['hk:default:~hk:tag:7'])
  expect(await cache.get('7')).toBe('real')
})

test('a tag lasts through a slow load', async () => {
  const { instance } = await setUp()
  const cache = await instance(COLD)
  await cache.getOrLoad('k', () => sleep(6500).then(() => 'v'), { ...TTL, tags: ['t'] })
  expect(await cache.get('k')).toBe('v')
})

test('while a large batch loads and another instance waits for it, Redis does no work for each key', async () => {
  const { instance, plain, server } = await setUp()
  const options = { ...COLD, fleet: false, maxStale: '1m' }
  const [cache, other] = [await instance(options), await instance(options)]
  const keys = times(5000, String)
  const slow = stalled(identityMap(keys))
  const reads = [cache.getOrLoadMany(keys, slow.loader, TTL)]
  await slow.started()
  reads.push(other.getOrLoadMany(keys, unreachable, TTL))
  await until(() => isAwaited(plain, cache.entryKey(keys.at(-1))))
  await server.command('config', 'resetstat')
  await sleep(4000)
  const [, commands] = /total_commands_processed:(\d+)/.exec(await plain.info('stats'))
  expect(Number(commands)).toBeLessThan(100)
  // By now the leases in the entries themselves have run out.
  reads.push(
    other.getOrLoad('17', unreachable, TTL),
    (await instance(options)).getOrLoad('18', unreachable, TTL),
  )
  await sleep(100)
  slow.finish()
  expect(await Promise.all(reads)).toEqual([keys, keys, '17', '18'])
  // The loader's instance removes its lease. A claim that was refused, or a late renewal, leaves one to expire.
  expect(await server.calls('unlink')).toBeGreaterThan(0)
  await until(async () => (await plain.keys('*lease*')).length === 0)
})

test.each([
  ['fails', ({ slow }) => slow.fail(new Error('down'))],
  ['is cut off', ({ proxy }) => proxy.cut()],
])('a large batch that %s is taken over', async (_, end) => {
  const { instance, proxied } = await setUp()
  const [{ cache, proxy }, other] = [await proxied(COLD), await instance(COLD)]
  const keys = times(1000, String)
  const slow = stalled(new Map())
  cache.getOrLoadMany(keys, slow.loader, TTL).catch(() => {})
  await slow.started()
  const read = other.getOrLoadMany(keys, identityMap, TTL)
  end({ slow, proxy })
  expect(await read).toEqual(keys)
})
