import { setImmediate } from 'node:timers/promises'
import { flat, giving, listOf, loadAll, noLoad, THROUGH_STALLS, TTL } from './call.js'
import type { Group } from './group.js'

export const batches: Group = {
  input: 'keys in one call',
  sizes: [1, 100, 1000, 10_000],
  settings: ['standalone', 'Cluster'],
  async setUp(fixture, count) {
    const cache = await fixture.open(THROUGH_STALLS)
    const { client } = cache
    const keysUnder = (prefix: string) => listOf(count, (index) => `${prefix}:${index}`)
    // A Cluster takes several keys in one command only if they share a slot. Entries need no such tag.
    const [hot, cold] = [keysUnder('hot:{one}'), keysUnder('cold:{one}')]
    const [hotEntries, stored, loaded] = [keysUnder('hot:entry'), keysUnder('stored'), keysUnder('loaded')]
    await client.mset(loadAll([...hot, ...cold]))
    await cache.warm(stored, loadAll, TTL)
    const family = cache.family<string, string>('family', { ...TTL, loadMany: loadAll })
    const bloom = cache.bloom('ids')
    const rebuild = () => bloom.rebuild(() => stored, { capacity: count })
    const built = (result: unknown, use: () => unknown) => ({ ...giving(result, use), beforeRound: rebuild })
    const held = (keys: string[], read: (keys: string[]) => unknown) => ({
      ...fixture.held(cache, 1, { ...giving(keys, () => read(keys)), hitsEach: count }),
      // Key by key: one large batch fills only a few hundred copies each time that it is read.
      beforeRound: () =>
        fixture
          .held(
            cache,
            count,
            giving(undefined, (index) => read(keys.slice(index, index + 1))),
          )
          .beforeRound?.(),
    })
    const replies = cold.map((key) => [null, key])
    const gets = cold.map((key) => ['get', key])
    const loadAgain = () => cache.getOrLoadMany(loaded, loadAll, TTL)
    return {
      'client.mget, hot': held(hot, (keys) => client.mget(keys)),
      'getOrLoadMany, hot': held(hotEntries, (keys) => cache.getOrLoadMany(keys, loadAll, TTL)),
      'client.mget, cold': giving(cold, () => client.mget(cold)),
      'client.get, cold, all at once': giving(cold, () => Promise.all(cold.map((key) => client.get(key)))),
      'client.pipeline': giving(replies, () => client.pipeline(gets).exec()),
      'client.multi': giving(replies, () => client.multi(gets).exec()),
      'client.mset': giving('OK', () => client.mset(loadAll(cold))),
      'client.eval': giving(count, () => client.eval('return #KEYS', count, ...cold)),
      'getOrLoadMany, from Redis': giving(stored, () => cache.getOrLoadMany(stored, noLoad, TTL)),
      'getOrLoad, one key, that many callers': giving(
        listOf(count, () => 'stored:0'),
        () => Promise.all(stored.map(() => cache.getOrLoad('stored:0', noLoad, TTL))),
      ),
      'getOrLoadMany, loading': {
        ...giving(loaded, loadAgain),
        beforeOperation: () => cache.invalidate(loaded),
      },
      warm: {
        ...giving({ keys: count, loaded: count }, () => cache.warm(loaded, loadAll, TTL)),
        beforeOperation: () => cache.invalidate(loaded),
      },
      'keepFresh, until the last is stored': {
        ...giving(count, async () => {
          let asked = 0
          const loader = (missing: string[]) => {
            asked += missing.length
            return loadAll(missing)
          }
          const stop = cache.keepFresh(loaded, loader, { ...TTL, every: '1m' })
          while (!(await cache.peek(`loaded:${count - 1}`)) || asked < count) await setImmediate()
          stop()
          return asked
        }),
        beforeOperation: () => cache.invalidate(loaded),
      },
      entries: giving(count, async () => {
        const keys = new Set<string>()
        for await (const { key } of cache.entries('stored:')) keys.add(key)
        return keys.size
      }),
      invalidate: { ...giving(undefined, () => cache.invalidate(loaded)), beforeOperation: loadAgain },
      invalidateAfter: giving('saved', () => cache.invalidateAfter(loaded, () => 'saved')),
      invalidatePrefix: {
        ...giving(undefined, () => cache.invalidatePrefix('loaded:')),
        beforeOperation: loadAgain,
      },
      invalidateTags: giving(undefined, () => cache.invalidateTags(loaded)),
      'family.getMany, from Redis': {
        ...giving(stored, () => family.getMany(stored)),
        beforeRound: () => family.getMany(stored),
      },
      'family.invalidate': giving(undefined, () => family.invalidate(loaded)),
      'family.invalidateAfter': giving('saved', () => family.invalidateAfter(loaded, () => 'saved')),
      'bloom.rebuild': giving(count, rebuild),
      'bloom.add': built(undefined, () => bloom.add(stored)),
      'bloom.mightHave': built(
        listOf(count, () => true),
        () => bloom.mightHave(stored),
      ),
      'bloom.isBuilt': flat(built(true, () => bloom.isBuilt())),
    }
  },
}
