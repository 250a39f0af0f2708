import { seededRandom } from '@hotkeep/testkit'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Tally } from '../../src/fleet/tally.js'
import { keyBytes, keyId } from '../../src/protocol/keys.js'
import { splitKeys } from '../../src/protocol/messages.js'
import { hashBytes, Routing } from '../../src/protocol/routing.js'

const ONE = new Routing(['a'])

function rowsOf(counts) {
  return splitKeys(counts).map((key, row) => [
    key,
    [counts.reads[row], counts.writes[row], counts.bytes[row]],
  ])
}

test('within the budget every count is exact, and goes to the detector that owns the key', () => {
  const routing = new Routing(['a', 'b', 'c'])
  const key = fc.oneof(
    fc.constantFrom('', 'a', 'é', 'Ã©'),
    fc.string({ unit: 'binary' }),
    fc.uint8Array().map((bytes) => keyId(Buffer.from(bytes))),
  )
  const tally = new Tally()
  fc.assert(
    fc.property(
      fc.array(fc.tuple(key, fc.nat(500), fc.nat(3), fc.nat(100_000)), { maxLength: 200 }),
      (accesses) => {
        const expected = new Map()
        for (const [id, ...amounts] of accesses) {
          tally.add(id, ...amounts)
          expected.set(
            id,
            amounts.map((amount, at) => amount + (expected.get(id)?.[at] ?? 0)),
          )
        }
        const shares = [...tally.drain(routing, 1)]
        expect(new Map(shares.flatMap(([, counts]) => rowsOf(counts)))).toEqual(expected)
        for (const [owner, counts] of shares) {
          expect(
            splitKeys(counts).filter((id) => routing.ownerOf(hashBytes(keyBytes(id))) !== owner),
          ).toEqual([])
        }
      },
    ),
    { seed: 21 },
  )
})

test.each([8, 900])(
  'past the budget, with keys of %i bytes, reports stay small and counts keep their expected value',
  (size) => {
    const tally = new Tally(seededRandom(size))
    const sums = { early: 0, late: 0, warm: 0, bytes: 0 }
    const rounds = size > 100 ? 40 : 10
    const keys = size > 100 ? 2000 : 40_000
    for (let round = 0; round < rounds; round++) {
      tally.add('heavy', 100_001, 0, 0)
      for (let key = 0; key < keys; key++) {
        tally.add(`${key < keys / 2 ? 'early' : 'late'}:${key}`.padEnd(size), 1, 0, 10)
        if (key % 4 === 0) tally.add('warm', 1, 0, 0)
      }
      const counts = tally.drain(ONE, 1).get(0)
      const rows = new Map(rowsOf(counts))
      expect([counts.step > 1, counts.count < 4096, counts.keys.length < 128 << 10]).toEqual([
        true,
        true,
        true,
      ])
      expect(rows.get('heavy')[0]).toBe(100_001)
      rows.delete('heavy')
      for (const [key, [reads, , bytes]] of rows) {
        sums[key.split(':')[0]] += reads
        sums.bytes += bytes
      }
    }
    const truth = { early: keys / 2, late: keys / 2, warm: keys / 4, bytes: keys * 10 }
    for (const name in truth) expect(Math.abs(sums[name] / rounds / truth[name] - 1), name).toBeLessThan(0.07)
  },
)

test('sampling ends with the flood, unless a detector asks for it', () => {
  const tally = new Tally(seededRandom(1))
  for (let key = 0; key < 50_000; key++) tally.add(`${key}`, 1, 0, 0)
  const steps = [1, 1, 4, 1, 1].map((asked) => {
    tally.add('key', 1000, 0, 0)
    return tally.drain(ONE, asked).get(0).step
  })
  expect(steps).toEqual([16, 8, 1, 4, 1])
})
