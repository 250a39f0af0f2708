import { until } from '@hotkeep/testkit'
import { describe, expect, test } from 'vitest'
import { setUp } from '../fixture.js'
import { COLD, stalled, TTL, unreachable } from './database.js'

describe('after Redis restarts from a snapshot', () => {
  test('the sets and invalidations that it lost are made good, and those that it kept stay', async () => {
    const { server, plain, instance } = await setUp()
    const [writer, reader] = [await instance(COLD), await instance(COLD)]
    const tagged = { ...TTL, tags: ['shelf'] }
    await Promise.all([
      ...['deleted', 'replaced', 'kept'].map((key) => writer.set(key, 'old', TTL)),
      reader.getOrLoad('tagged', () => 'old', tagged),
    ])
    await plain.save()
    await Promise.all([
      writer.invalidate('deleted'),
      writer.set('replaced', 'new', TTL),
      writer.invalidateTags('shelf'),
    ])

    await server.restart({ fromSnapshot: true })

    const peek = (key) => reader.peek(key).then((entry) => entry?.value, String)
    const found = () => Promise.all(['deleted', 'replaced', 'tagged', 'kept'].map(peek))
    await until(async () => String(await found()) === ',,,old')
    expect(await reader.getOrLoad('kept', unreachable, TTL)).toBe('old')
  })

  test.each(['is still open', 'has closed'])(
    'a Bloom filter rules out no id that it lost, when the cache that added it %s',
    async (state) => {
      const { server, plain, instance } = await setUp()
      const [writer, reader] = [await instance(COLD), await instance(COLD)]
      await writer.bloom('ids').rebuild(() => [1], { capacity: 100, errorRate: 1e-9 })
      await plain.save()
      await writer.bloom('ids').add(2)
      const filter = reader.bloom('ids')
      expect(await filter.mightHave([1, 2, 3])).toEqual([true, true, false])
      if (state === 'has closed') await writer.close()

      await server.restart({ fromSnapshot: true })

      // An open writer repeats its addition, which may delete the restored filter at any moment.
      expect(server.log).toContain('DB loaded from disk')
      await until(() => reader.peek('any').then(() => true))
      expect([await filter.mightHave([1, 2]), await filter.isBuilt()]).toEqual([[true, true], false])
    },
  )
})

test('close() waits for the write of invalidateAfter, and takes no new one', async () => {
  const { instance } = await setUp()
  const [closing, other] = [await instance(COLD), await instance(COLD)]
  await other.set('k', 'old', TTL)
  const write = stalled('written')
  const written = closing.invalidateAfter('k', write.loader)

  const closed = closing.close()
  await expect(closing.invalidateAfter('k', unreachable)).rejects.toMatchObject({ code: 'CLOSED' })
  await other.peek('k')
  write.finish()

  expect(await Promise.all([written, closed])).toEqual(['written', undefined])
  expect(await other.peek('k')).toBeUndefined()
})
