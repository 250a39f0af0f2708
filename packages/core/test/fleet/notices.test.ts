import { setImmediate } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Notices } from '../../src/fleet/notices.js'
import { joinKeys } from '../../src/protocol/messages.js'

const noticeOf = (ids, ttlMs) => ({ ttlMs, ...joinKeys(ids), rates: Uint32Array.from(ids.keys()) })

test('notices of any size are taken whole and in order, a bounded slice to a turn', async () => {
  const sizes = fc.array(fc.integer({ min: 0, max: 5000 }), { maxLength: 4 })
  const property = fc.asyncProperty(sizes, async (counts) => {
    const taken = []
    const notices = new Notices(
      { keepHot: (id, _, ttlMs, rate) => taken.push(`${id} ${ttlMs} ${rate}`) },
      () => {},
    )
    const expected = counts.flatMap((count, ttlMs) => {
      const ids = Array.from({ length: count }, (_, row) => `商品:${row}`)
      notices.add(noticeOf(ids, ttlMs))
      return ids.map((id, row) => `${id} ${ttlMs} ${row}`)
    })
    while (taken.length < expected.length) {
      const before = taken.length
      await setImmediate()
      expect(taken.length - before).toBeLessThanOrEqual(2000)
    }
    expect(taken.join()).toBe(expected.join())
  })
  await fc.assert(property, { seed: 4, numRuns: 15 })
})

test('a backlog past its limit is worked off at once', () => {
  let taken = 0
  const notices = new Notices({ keepHot: () => taken++ }, () => {})
  const notice = noticeOf(Array(1000).fill('k'.repeat(1000)), 1)
  for (let sent = 0; sent < 9; sent++) notices.add(notice)
  notices.close()
  expect(taken).toBe(9000)
})
