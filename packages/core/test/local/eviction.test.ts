import { expect, test } from 'vitest'
import { ENTRY, GET } from '../../src/local/copy.js'
import { tierOf } from './fixture.js'

test.each([
  ['client', GET],
  ['entry', ENTRY],
  ['client', 'hgetall'],
])(
  'an evicted copy lets go of its value at once, and its hits still count as %s reads',
  (kind, signature) => {
    const { hotness, tier, held } = tierOf([{ match: '*', threshold: 1 }], 1)
    tier.hold('evicted', signature, held, 'new')
    const copy = tier.peek('evicted')
    tier.reply('evicted', signature)

    tier.hold('next', GET, { ...held }, 'new')

    expect(copy.all()).toEqual([])
    hotness.flush()
    expect(hotness.counter('evicted').recent[kind]).toBe(1)
  },
)
