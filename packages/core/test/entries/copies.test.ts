import { expect, test } from 'vitest'
import { readLocally, setUp } from '../fixture.js'
import { TTL } from './database.js'

const TAGGED = { ...TTL, tags: ['shelf'] }

test.each([
  ['getOrLoad', (cache) => cache.getOrLoad('item:1:v1', () => 'new', TAGGED)],
  [
    'getOrLoadMany',
    async (cache) =>
      (await cache.getOrLoadMany(['item:1:v1'], ([key]) => new Map([[key, 'new']]), TAGGED))[0],
  ],
  ['a family', (cache) => cache.family('item', { ...TAGGED, load: () => 'new' }).get(1)],
])('%s is not answered by a copy that lacks one of its tags', async (_, read) => {
  const cache = await (await setUp()).instance()
  await readLocally(cache, () => cache.getOrLoad('item:1:v1', () => 'old', TTL))
  await cache.invalidateTags('shelf')
  expect(await read(cache)).toBe('new')
})
