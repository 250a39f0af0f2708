import { startCluster, startSentinel, until } from '@hotkeep/testkit'
import * as iovalkey from 'iovalkey'
import { expect, onTestFinished, test } from 'vitest'
import { readLocally } from '../fixture.js'
import { join, PATIENT } from '../topology/fleet.js'

test.each([
  ['a Cluster', startCluster],
  ['Sentinel', startSentinel],
])('iovalkey holds, invalidates and loads on %s', async (_, start) => {
  const group = await start()
  onTestFinished(() => group.stop())
  const options = { ioredis: iovalkey, cache: PATIENT }
  const [here, there] = [await join(group, options), await join(group, options)]

  // In a Cluster, each of these is on another master.
  for (const key of ['a', 'b', 'c']) {
    await here.redis.set(key, 'old')
    expect([await here.local(key), await there.local(key)]).toEqual(['old', 'old'])
    await here.redis.set(key, 'new')
    expect(await here.redis.get(key)).toBe('new')
    await there.untilLocal(key, 'new')
  }

  const load = ({ cache }, value) => cache.getOrLoad('user:1', () => value, { ttl: '1m' })
  expect(await load(here, 'Ada')).toBe('Ada')
  expect(await readLocally(there.cache, () => load(there, 'unused'))).toBe('Ada')
  await here.cache.invalidate('user:1')
  await until(async () => (await load(there, 'Alan')) === 'Alan')
})
