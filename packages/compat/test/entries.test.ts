import { describe, expect, test, vi } from 'vitest'
import { DIRECTIONS } from './builds.js'
import { noLoad, setUp, TTL } from './fixture.js'

class Point {
  x = 1
  y = new Date(2)
}

class Money {
  constructor(cents) {
    this.cents = cents
  }
}

const classes = {
  Point,
  Money: { type: Money, encode: ({ cents }) => cents, decode: (cents) => new Money(cents) },
}

const bytes = () => Uint8Array.from({ length: 16 }, (_, at) => at + 1).buffer
const VIEWS = [
  ...[DataView, Uint8Array, Uint8ClampedArray, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array],
  ...[Float32Array, Float64Array, BigUint64Array, BigInt64Array],
]

/** One value for each row of docs/entry-format.md. */
const KINDS = {
  null: null,
  undefined: undefined,
  boolean: false,
  integer: -(2 ** 40),
  float: 0.1,
  negativeZero: -0,
  notANumber: Number.NaN,
  infinity: Number.POSITIVE_INFINITY,
  bigint: -(2n ** 70n),
  emptyText: '',
  text: '商品 🔥',
  longText: 'x'.repeat(100_000),
  loneSurrogate: 'a\ud800',
  byteOrderMark: '\ufeffa',
  json: { id: 7, names: ['a', null, { deep: true }] },
  array: [1, undefined, new Date(0)],
  oddKeys: { '\ud800': 1n, ['__proto__']: 2 },
  date: new Date('2024-02-29T12:00:00.123Z'),
  invalidDate: new Date(Number.NaN),
  regExp: /^a.b$/giu,
  map: new Map([[{ id: 1 }, new Set([1n, 'a'])]]),
  set: new Set([1, '1']),
  buffer: Buffer.from([0, 0xc1, 0xff]),
  arrayBuffer: bytes(),
  ...Object.fromEntries(VIEWS.map((View) => [View.name, new View(bytes())])),
  fields: new Point(),
  encoded: new Money(1999n),
}
const VALUES = { ...KINDS, nested: KINDS }

describe.each(DIRECTIONS)('$title', ({ from, to }) => {
  /** Stores with one build and closes it, then opens the other. */
  async function afterDeploy(store, clientOptions = {}) {
    const { instance } = await setUp()
    const first = await instance(from, { classes }, clientOptions)
    await store(first)
    await first.close()
    return instance(to, { classes }, clientOptions)
  }

  test.each(['', 'tenant:'])('entries of every kind open under the keyPrefix "%s"', async (keyPrefix) => {
    const names = Object.keys(VALUES)
    const cache = await afterDeploy(
      async (first) => {
        for (const name of names) {
          await first.getOrLoad(`loaded:${name}`, () => VALUES[name], { ...TTL, staleIfError: '1h' })
          await first.set(`set:${name}`, VALUES[name], { ttl: 'never', nullTtl: '1h' })
        }
      },
      { keyPrefix },
    )
    const batch = await cache.getOrLoadMany(
      names.map((name) => `set:${name}`),
      noLoad,
      TTL,
    )
    for (const [at, name] of names.entries()) {
      expect(await cache.getOrLoad(`loaded:${name}`, noLoad, TTL), name).toStrictEqual(VALUES[name])
      expect(batch[at], name).toStrictEqual(VALUES[name])
    }
    const listed = new Set()
    for await (const { key } of cache.entries('set:')) listed.add(key)
    expect(listed.size).toBe(names.length)
    expect(await cache.peek('set:text')).toMatchObject({ value: KINDS.text, ageMs: expect.any(Number) })
  })

  test('an entry that is past its TTL is only a stand-in for a failed load', async () => {
    const options = { ttl: '50ms', staleIfError: '1h' }
    const cache = await afterDeploy((first) => first.set('k', 'stale', options))
    const failing = vi.fn(noLoad)
    await vi.waitFor(async () => {
      expect(await cache.getOrLoad('k', failing, options)).toBe('stale')
      expect(failing).toHaveBeenCalled()
    }, 15_000)
  })

  test('tags keep their entries valid, or invalid, and can still be invalidated', async () => {
    const read = (cache, tag, value) => cache.getOrLoad(tag, () => value, { ...TTL, tags: ['all', tag] })
    const cache = await afterDeploy(async (first) => {
      for (const tag of ['kept', 'before', 'after']) await read(first, tag, 'stored')
      await first.invalidateTags(['before'])
    })
    await cache.invalidateTags(['after'])
    const values = await Promise.all(['kept', 'before', 'after'].map((tag) => read(cache, tag, 'loaded')))
    expect(values).toEqual(['stored', 'loaded', 'loaded'])
  })

  test('families keep their members, their versions and what was retired', async () => {
    const family = (cache, name, value) => cache.family(name, { ...TTL, version: 3, load: () => value })
    const ids = [1, 'two', 3n]
    const cache = await afterDeploy(async (first) => {
      for (const name of ['product', 'retired']) await family(first, name, 'stored').getMany(ids)
      await first.family('retired').retire()
    })
    const products = family(cache, 'product', 'loaded')
    await products.invalidate(1)
    expect(await products.getMany(ids)).toEqual(['loaded', 'stored', 'stored'])
    expect(await family(cache, 'retired', 'loaded').get(1)).toBe('loaded')
    await products.retire()
    expect(await products.get('two')).toBe('loaded')
  })

  test('a Bloom filter stays built, has every id and rules out others', async () => {
    const ids = Array.from({ length: 200 }, (_, at) => (at % 2 ? at : `商品${at}`))
    const cache = await afterDeploy(async (first) => {
      await first.bloom('ids').rebuild(() => ids, { capacity: 1000, errorRate: 1e-6 })
      await first.bloom('ids').add('added')
    })
    const bloom = cache.bloom('ids')
    expect(await bloom.isBuilt()).toBe(true)
    expect(await bloom.mightHave([...ids, 'added'])).not.toContain(false)
    const products = cache.family('product', { ...TTL, bloom, load: () => 'loaded' })
    expect(await products.getMany([1, 'absent'])).toEqual(['loaded', undefined])
  })

  test('an id that is added during the other build’s rebuild is in the new filter', async () => {
    const { instance } = await setUp()
    const [builder, adder] = [await instance(from), await instance(to)]
    async function* readIds() {
      yield 'read'
      await adder.bloom('ids').add('added')
    }
    await builder.bloom('ids').rebuild(readIds, { capacity: 1000, errorRate: 1e-6 })
    expect(await builder.bloom('ids').mightHave(['read', 'added', 'absent'])).toEqual([true, true, false])
  })
})
