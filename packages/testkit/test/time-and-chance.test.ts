import { expect, test } from 'vitest'
import { FakeClock, seededRandom, until, zipf } from '../src/index.js'

test('a suspend moves only the wall clock', () => {
  const clock = new FakeClock()
  const start = clock.wall()
  clock.advance(5)
  clock.suspend(100)
  expect([clock.now(), clock.wall() - start]).toEqual([5, 105])
})

test('until gives the first truthy value, or says what it waited for', async () => {
  const values = [0, null, 'found']
  expect(await until(() => values.shift())).toBe('found')
  await expect(until(() => new Promise(() => {}), { timeout: 1, message: 'Godot' })).rejects.toThrow('Godot')
  const cause = new Error('not yet')
  await expect(until(() => Promise.reject(cause), { timeout: 1 })).rejects.toMatchObject({ cause })
})

test('a seed fixes the sequence', () => {
  const take = (seed) => Array.from({ length: 5 }, seededRandom(seed))
  expect(take(1)).toEqual(take(1))
  expect(take(1)).not.toEqual(take(2))
})

test('zipf draws each rank by its weight', () => {
  const draw = zipf(3, 1, seededRandom(1))
  const shares = [0, 0, 0]
  for (let i = 0; i < 100_000; i++) shares[draw()] += 1 / 100_000
  expect(shares).toEqual([6 / 11, 3 / 11, 2 / 11].map((share) => expect.closeTo(share, 2)))
})
