import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Codec } from '../../src/codec/codec.js'

const codec = new Codec()
const itemOf = (value, payloadAt) => ({
  bytes: Buffer.concat([Buffer.alloc(payloadAt, '"'), codec.encode(value)]),
  payloadAt,
})

test('values that are decoded together are what each is alone', () => {
  const value = fc.oneof(fc.jsonValue(), fc.date(), fc.constant(['x'.repeat(40_000)]))
  const items = fc.array(
    fc.option(
      fc.tuple(value, fc.nat(60)).map((pair) => itemOf(...pair)),
      { nil: undefined },
    ),
  )
  const property = fc.property(items, (items) => {
    const alone = items.map((item) => item && codec.decode(item.bytes, item.payloadAt))
    expect(Array.from(codec.decodeSmall(items), (value, at) => value ?? alone[at])).toEqual(alone)
  })
  fc.assert(property, { seed: 2027 })
  expect(codec.decodeSmall([itemOf({ a: 1 }, 47), itemOf([2], 0)])).toEqual([{ a: 1 }, [2]])
})

test.each(['[1', '1,2', ''])('the corrupt text %j shifts no other value', (text) => {
  const corrupt = {
    bytes: Buffer.concat([Buffer.from([0xc7, text.length, 11]), Buffer.from(text)]),
    payloadAt: 0,
  }
  expect([...codec.decodeSmall([itemOf([1], 0), corrupt, itemOf([3], 0)])]).toEqual([
    undefined,
    undefined,
    undefined,
  ])
})
