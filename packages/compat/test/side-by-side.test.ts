import { startProxy, until } from '@hotkeep/testkit'
import { describe, expect, test, vi } from 'vitest'
import { DIRECTIONS } from './builds.js'
import { owned, readLocally, setUp, TTL } from './fixture.js'

const rules = [{ match: '*', threshold: 1, window: '1m' }]
const TAGGED = { ...TTL, tags: ['shelf'] }
const products = (cache, load) => cache.family('product', { ...TAGGED, load })

/** Each ends the member 1 of `products`. */
const INVALIDATIONS = {
  key: (cache, options) => cache.invalidate('product:1:v1', options),
  write: (cache, options) => cache.invalidateAfter('product:1:v1', () => {}, options),
  set: (cache, options) => products(cache, () => {}).set(1, 'new', options),
  tag: (cache, options) => cache.invalidateTags(['shelf'], options),
  member: (cache, options) => cache.family('product').invalidate(1, options),
  family: (cache, options) => cache.family('product').retire(options),
  prefix: (cache) => cache.invalidatePrefix('product:'),
  app: (cache) => cache.invalidatePrefix(''),
}
const CONFIRMABLE = ['key', 'write', 'set', 'tag', 'member', 'family']

/** A loader that returns only when the test says so. */
function slowLoader() {
  let finish
  const result = new Promise((resolve) => {
    finish = resolve
  })
  return { load: vi.fn(() => result), finish }
}

describe.each(DIRECTIONS)('$title', ({ from, to }) => {
  describe.each(['tracking', 'broadcast'])('with %s', (invalidation) => {
    /** `reader` is behind `proxy`. */
    async function pair() {
      const { server, instance } = await setUp()
      const proxy = await owned(startProxy(server.port))
      const writer = await instance(from, { rules, invalidation })
      const reader = await instance(to, { rules, invalidation }, { port: proxy.port })
      return { server, proxy, writer, reader }
    }

    async function holdingOld() {
      const { reader, ...rest } = await pair()
      const read = (value) => products(reader, () => value).get(1)
      await products(rest.writer, () => 'old').get(1)
      expect(await readLocally(reader, () => read('not found'))).toBe('old')
      return { ...rest, read }
    }

    test('a write through the client drops the other’s copy', async () => {
      const { writer, reader } = await pair()
      await writer.client.set('k', 'old')
      expect(await readLocally(reader, () => reader.client.get('k'))).toBe('old')
      await writer.client.set('k', 'new')
      await until(async () => (await reader.client.get('k')) === 'new')
      expect(reader.stats().badMessages).toBe(0)
    })

    test.each(Object.keys(INVALIDATIONS))('an invalidation by %s drops the other’s copy', async (kind) => {
      const { writer, read } = await holdingOld()
      await INVALIDATIONS[kind](writer)
      await until(async () => (await read('new')) === 'new')
    })

    test.each(CONFIRMABLE)('an invalidation by %s with confirm waits for the other', async (kind) => {
      const { server, writer, proxy, read } = await holdingOld()
      // Acknowledgements count only once the registry of instances is older than maxStale, so it is backdated.
      expect(await server.command('zadd', 'hk:instances.v1{0}', 'XX', 'CH', -1, 'since')).toBe(1)
      // Unless the writer waits, the read below comes before the invalidation has reached the reader.
      proxy.delay(50)
      const confirming = INVALIDATIONS[kind](writer, { confirm: true })
      // Without an acknowledgement that the writer understands, it would take all of maxStale.
      await until(() => confirming.then(() => true))
      proxy.heal()
      expect(await read('new')).toBe('new')
    })

    test.each(['key', 'tag', 'family', 'prefix'])(
      'an invalidation by %s voids the other’s load',
      async (kind) => {
        const { writer, reader } = await pair()
        const { load, finish } = slowLoader()
        const loading = products(reader, load).get(1)
        await until(() => load.mock.calls.length > 0)
        await INVALIDATIONS[kind](writer)
        finish('old')
        await loading
        expect(await products(writer, () => 'new').get(1)).toBe('new')
      },
    )

    test('both share one load', async () => {
      const { server, writer, reader } = await pair()
      const { load, finish } = slowLoader()
      const first = writer.getOrLoad('k', load, TAGGED)
      await until(() => load.mock.calls.length > 0)
      const second = reader.getOrLoad('k', load, TAGGED)
      // This byte of a claim says that another instance waits for it: see docs/entry-format.md.
      const plain = server.client()
      await until(async () => (await plain.getBuffer(writer.entryKey('k')))[32] === 1)
      finish('value')
      expect(await Promise.all([first, second])).toEqual(['value', 'value'])
      expect(load).toHaveBeenCalledOnce()
    })
  })
})
