import { expect, test } from 'vitest'
import { GET } from '../../src/local/copy.js'
import { tierOf } from './fixture.js'

test('a key that cools as its copy is being dropped leaves the other copies in order', () => {
  const { clock, hotness, tier, held } = tierOf([{ match: 'cooling', threshold: 3 }, { match: '*' }], 10)
  tier.hold('other', GET, { ...held }, 'new')
  const { bytes } = tier
  for (let read = 0; read < 3; read++) hotness.read('cooling')
  tier.hold('cooling', GET, { ...held }, 'new')
  clock.advance(10_000)
  tier.text('cooling')

  tier.drop('cooling')

  expect([tier.size, tier.bytes, tier.after(undefined)?.id]).toEqual([1, bytes, 'other'])
})
