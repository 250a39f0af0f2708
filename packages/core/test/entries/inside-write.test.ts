import { executionAsyncId } from 'node:async_hooks'
import { expect, test } from 'vitest'
import { readLocally, STEADY, setUp } from '../fixture.js'
import { stalled, TTL, unreachable } from './database.js'

const mapTo = (value) => (keys) => new Map(keys.map((key) => [key, value]))

const READS = {
  getOrLoad: (cache, row) => cache.getOrLoad('row', () => row, TTL),
  getOrLoadMany: async (cache, row) => (await cache.getOrLoadMany(['row'], mapTo(row), TTL))[0],
  'a family': (cache, row) => cache.family('row', { ...TTL, load: () => row }).get(1),
  wrap: (cache, row) => cache.wrap(() => row, { ...TTL, key: () => 'row' })(),
}

test.each(Object.entries(READS))('inside a write, %s stores nothing and takes no hit', async (_, read) => {
  const { instance } = await setUp({}, STEADY)
  const [cache, other] = [await instance(), await instance()]
  const rolledBack = async () => {
    await new Promise(setImmediate)
    throw await read(cache, 'uncommitted')
  }

  await expect(cache.invalidateAfter('another', rolledBack)).rejects.toBe('uncommitted')
  expect(await read(other, 'committed')).toBe('committed')

  expect(await readLocally(cache, () => read(cache, 'unused'))).toBe('committed')
  await expect(cache.invalidateAfter('another', rolledBack)).rejects.toBe('uncommitted')
  expect(await read(cache, 'unused')).toBe('committed')
})

test('a load inside a write and one outside it do not join each other', async () => {
  const cache = await (await setUp()).instance()
  const [inside, outside] = [stalled('uncommitted'), stalled('committed')]
  const first = cache.invalidateAfter([], () => cache.getOrLoad('row', inside.loader, TTL))
  await inside.started()
  const read = cache.getOrLoad('row', outside.loader, TTL)
  await outside.started()

  expect(await cache.invalidateAfter([], () => cache.getOrLoad('row', () => 'own', TTL))).toBe('own')
  inside.finish()
  outside.finish()
  expect([await first, await read, await cache.get('row')]).toEqual(['uncommitted', 'committed', 'committed'])
})

test('other requests keep their hits during a write, and get still finds what is stored', async () => {
  const cache = await (await setUp({}, STEADY)).instance()
  await readLocally(cache, () => cache.getOrLoad('row', () => 'committed', TTL))
  const write = stalled()
  const written = cache.invalidateAfter([], () => write.loader().then(() => cache.get('row')))
  await write.started()

  const before = cache.stats().localHits
  expect(await cache.getOrLoad('row', unreachable, TTL)).toBe('committed')
  expect(cache.stats().localHits).toBe(before + 1)
  write.finish()
  expect(await written).toBe('committed')
})

test('work that outlives a write caches again, unless an outer write is still running', async () => {
  const cache = await (await setUp()).instance()
  const unrelated = stalled()
  const running = cache.invalidateAfter([], unrelated.loader)
  await unrelated.started()
  const loadAfterWrite = async (key) => {
    const gate = stalled()
    const { late } = await cache.invalidateAfter([], () => ({
      late: gate.loader().then(() => cache.getOrLoad(key, () => 'loaded', TTL)),
    }))
    gate.finish()
    await late
  }

  await loadAfterWrite('after')
  await cache.invalidateAfter([], () => loadAfterWrite('nested'))
  unrelated.finish()
  await running

  expect([await cache.get('after'), await cache.get('nested')]).toEqual(['loaded', undefined])
})

test("a query builder's lazy thenable runs inside the write", async () => {
  const cache = await (await setUp()).instance()
  // biome-ignore lint/suspicious/noThenProperty: Knex, Drizzle and Prisma start their queries this way
  const query = { then: (resolve) => resolve(cache.getOrLoad('row', () => 'uncommitted', TTL)) }
  expect([await cache.invalidateAfter([], () => query), await cache.get('row')]).toEqual([
    'uncommitted',
    undefined,
  ])
})

test('promises are no longer tracked once the last write has ended', async () => {
  const cache = await (await setUp()).instance()
  await cache.invalidateAfter('row', async () => {})
  await new Promise(setImmediate)
  // A continuation has an async id of its own only while promise hooks are on.
  const ids = await Promise.all([1, 2].map(() => Promise.resolve().then(executionAsyncId)))
  expect(ids[0]).toBe(ids[1])
})
