import { inspect } from 'node:util'
import fc from 'fast-check'
import { expect } from 'vitest'

const long = 'x'.repeat(300)
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('', '__proto__', 'constructor', '\ud800', `${long}\udc00`, `\ufeff${long}`, '5'),
)

/** Every kind of value that the cache promises to keep. */
export const anyValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      text,
      fc.constantFrom(undefined, null, Number.NaN, -0, 0, false, true, 2 ** 53, -(2 ** 40), /a\/b/giu),
      fc.double(),
      fc.maxSafeInteger(),
      fc.bigInt(),
      fc.date(),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      fc.uint8Array().map((bytes) => bytes.buffer),
      fc.uint8Array(),
      fc.int16Array({ minLength: 1 }).map((items) => items.subarray(1)),
      fc.float64Array(),
      fc.bigInt64Array(),
    ),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 4 }).map((pairs) => Object.fromEntries(pairs)),
    fc.array(fc.tuple(tie('value'), tie('value')), { maxLength: 3 }).map((pairs) => new Map(pairs)),
    fc.array(tie('value'), { maxLength: 3 }).map((items) => new Set(items)),
  ),
})).value

const show = (value) => inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null })

/** Compares types, key order, -0 and invalid dates, some of which deep equality overlooks. */
export function expectSame(actual, expected) {
  expect(show(actual)).toBe(show(expected))
}
