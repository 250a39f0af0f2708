import { runInNewContext } from 'node:vm'
import fc from 'fast-check'
import { describe, expect, expectTypeOf, test } from 'vitest'
import type { Cached } from '../../src/codec/cached.js'
import { Codec } from '../../src/codec/codec.js'
import { Copier } from '../../src/codec/copier.js'
import { Envelope } from '../../src/codec/envelope.js'
import { anyValue, expectSame } from './values.js'

class Money {
  readonly #cents: bigint
  constructor(cents: bigint) {
    this.#cents = cents
  }
  get cents() {
    return this.#cents
  }
}

class Point {
  x = 3
  y = 4
  length() {
    return Math.hypot(this.x, this.y)
  }
}

const plain = new Codec()
const registered = new Codec({
  Point,
  Money: { type: Money, encode: (money) => money.cents, decode: (cents) => new Money(cents) },
})
const roundTrip = (value, codec = plain) => codec.decode(codec.encode(value))

function objectsIn(value, found = new Set()) {
  if (typeof value !== 'object' || value === null) return found
  found.add(value)
  if (ArrayBuffer.isView(value)) return found.add(value.buffer)
  const children =
    value instanceof Map ? [...value].flat() : value instanceof Set ? value : Object.values(value)
  for (const child of children) objectsIn(child, found)
  return found
}

describe('values', () => {
  test('come back the same when decoded, copied or frozen, and copies share nothing', () => {
    fc.assert(
      fc.property(anyValue, (value) => {
        expectSame(roundTrip(value), value)
        const copier = new Copier(roundTrip(value), plain)
        expectSame(copier.copy(), value)
        expectSame(copier.frozen(), value)
        const first = objectsIn(copier.copy())
        expect([...objectsIn(copier.copy())].filter((part) => first.has(part))).toEqual([])
      }),
      { seed: 4, numRuns: 600 },
    )
  })

  test('do not alias the bytes that they were decoded from', () => {
    const bytes = plain.encode({ body: Buffer.from('abc') })
    const value = plain.decode(bytes)
    bytes.fill(0)
    expect(value).toEqual({ body: Buffer.from('abc') })
  })

  test('from another realm keep their types', () => {
    const value = runInNewContext('({ a: [new Date(5), new Map([[1, {}]]), new Uint16Array([7])] })')
    expectSame(roundTrip(value), { a: [new Date(5), new Map([[1, {}]]), new Uint16Array([7])] })
  })

  test('cannot be changed once frozen', () => {
    const value = { list: [{ n: 1 }], map: new Map([[1, { n: 1 }]]), set: new Set([1]), at: new Date(0) }
    const copier = new Copier(roundTrip(value), plain)
    const frozen = copier.frozen() as typeof value
    expect(copier.frozen()).toBe(frozen)
    const changes = [
      () => frozen.list.pop(),
      () => Object.assign(frozen.list[0], { n: 2 }),
      () => Object.assign(frozen.map.get(1), { n: 2 }),
      () => frozen.map.clear(),
      () => frozen.set.add(2),
      () => frozen.at.setFullYear(2000),
    ]
    for (const change of changes) expect(change).toThrow(TypeError)
  })

  test('with bytes in them are not shared, as bytes cannot be frozen', () => {
    const copier = new Copier(roundTrip([Buffer.from('abc')]), plain)
    copier.frozen()[0].fill(0)
    expect(copier.frozen()).toEqual([Buffer.from('abc')])
  })
})

describe('class instances', () => {
  test('become plain data, by toJSON if they have it', () => {
    class Row {
      password = 'secret'
      toJSON() {
        return { at: new Date(1) }
      }
    }
    const value = [new Point(), new Row(), new URL('https://example.com/a')] as const
    expectSame(roundTrip(value), [{ x: 3, y: 4 }, { at: new Date(1) }, 'https://example.com/a'])
    expectTypeOf<Cached<typeof value>>().toEqualTypeOf<
      readonly [{ x: number; y: number }, { at: Date }, string]
    >()
  })

  test('round-trip when registered', () => {
    const copier = new Copier(roundTrip([new Point(), new Money(5n)], registered), registered)
    const [point, money] = copier.copy() as [Point, Money]
    expect([point.length(), money.cents]).toEqual([5, 5n])
    expect(copier.copy()[0]).not.toBe(point)
  })

  test('do not decode where their class is not registered', () => {
    expect(() => plain.decode(registered.encode(new Point()))).toThrow('class "Point" is not registered')
  })

  test.each([[[Point]], [{ Point: 5 }], [{ Point: { type: Point } }]])(
    'are not registered by %o',
    (classes) => {
      expect(() => new Codec(classes)).toThrow(/^classes.* must be/)
    },
  )
})

describe('what cannot be kept', () => {
  const cycle = { items: [] }
  cycle.items.push({ owner: cycle })
  const nest = (depth) => (depth === 0 ? 0 : [nest(depth - 1)])
  const multiplied = Array.from({ length: 40 }).reduce((half) => [half, half], 'x'.repeat(10_000))

  test.each([
    ['value.user.save is a function', { user: { save() {} } }],
    ['value["a b"][1] is a symbol', { 'a b': [1, Symbol()] }],
    ['value.items[0].owner refers back', cycle],
    ['value.k is a function', new Map([['k', () => {}]])],
    ['value.rows is an instance of Promise', { rows: Promise.resolve() }],
    ['value is an instance of Error', Object.assign(new Error('no'), { code: 1 })],
    ['value[0] is an instance of Money', [new Money(1n)]],
    ['value[0] is an instance of WeakMap', [new WeakMap()]],
    ['nested more than 100 deep', nest(101)],
    ['larger than 64 MiB', multiplied],
  ])('throws: %s', (message, value) => {
    expect(() => plain.encode(value)).toThrow(
      expect.objectContaining({ code: 'UNCACHEABLE', message: expect.stringContaining(message) }),
    )
  })

  test('starts just past the depth limit', () => {
    expect(roundTrip(nest(100))).toEqual(nest(100))
  })
})

test.each([
  ['not written by hotkeep', Buffer.from('5')],
  ['not written by hotkeep', Buffer.alloc(0)],
  ['version 2', Buffer.from([0xc1, 2])],
  ['cut short', Buffer.from([0xc1, 1, 0])],
])('an envelope is refused as %s', (message, bytes) => {
  expect(() => new Envelope(bytes)).toThrow(message)
})
