import { until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { MODES, readLocally, STEADY, setUp } from '../fixture.js'
import { isAwaited, stalled, TTL, unreachable } from './database.js'

const SESSION = 'session:x9Zq4LmT'
const UNREPORTED = { rules: [{ match: 'patient:*', report: false }] }

/** Returns a function that gives all that has been published on the channel of invalidations. */
async function listen({ connect, plain }) {
  const subscriber = connect()
  let heard = ''
  subscriber.on('message', (_, message) => (heard += message))
  await subscriber.subscribe('hk:invalidate:0')
  return async () => {
    await plain.publish('hk:invalidate:0', 'the end')
    await until(() => heard.endsWith('the end'))
    return heard
  }
}

test.each([
  ['a credential, with tracking', SESSION, {}],
  ['an unreported name, with tracking', 'patient:ann', UNREPORTED],
  ['an unreported name that is never held', 'patient:ann', { ...UNREPORTED, invalidation: 'broadcast' }],
])('%s, is not published by a set, a refresh or an invalidation', async (_, key, options) => {
  const fixture = await setUp()
  const [cache, heard] = [await fixture.instance(options), await listen(fixture)]

  await cache.set(key, 'set', TTL)
  await until(
    async () => (await cache.getOrLoad(key, () => 'new', { ...TTL, refreshAfter: '50ms' })) === 'new',
  )
  await cache.invalidate([key, 'product:42'])
  if (!options.invalidation) await cache.invalidateTags(key)

  const published = await heard()
  expect(published).toContain('hk:default:product:42')
  expect(published).not.toContain(key)
})

test.each(MODES)(
  "in %s mode, other instances' copies of a secret name still end at once",
  async (invalidation) => {
    const { instance } = await setUp({}, { ...STEADY, invalidation })
    const [writer, reader] = [await instance(), await instance()]
    const read = () => reader.getOrLoad(SESSION, () => 'loaded', { ...TTL, tags: [SESSION] })

    for (const write of [() => writer.invalidate(SESSION), () => writer.invalidateTags(SESSION)]) {
      await readLocally(reader, read)
      await writer.set(SESSION, 'set', { ...TTL, tags: [SESSION] })
      await until(async () => (await readLocally(reader, read)) === 'set')
      await write()
      await until(async () => (await read()) === 'loaded')
    }
    expect(reader.stats().staleCopies).toBe(0)
  },
)

test.each([
  ['ends', async () => {}, 'loaded'],
  ['was overtaken by a set', (cache) => cache.set(SESSION, 'set', TTL), 'set'],
])('a waiter for a secret name is woken when the load %s', async (_, meanwhile, expected) => {
  const fixture = await setUp({}, { rules: [{ match: '*', local: false }] })
  const [loader, waiter, heard] = [await fixture.instance(), await fixture.instance(), await listen(fixture)]
  const slow = stalled('loaded')
  const loading = loader.getOrLoad(SESSION, slow.loader, TTL)
  await slow.started()
  const waiting = waiter.getOrLoad(SESSION, unreachable, TTL)
  await until(() => isAwaited(fixture.plain, loader.entryKey(SESSION)))

  await meanwhile(loader)
  slow.finish()
  await loading

  expect(await heard()).toContain(SESSION)
  expect(await waiting).toBe(expected)
})
