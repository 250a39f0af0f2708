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

  test('a Bloom filter rules out no id that it lost', async () => {
    const { server, plain, instance } = await setUp()
    const cache = await instance(COLD)
    const filter = cache.bloom('ids')
    await filter.rebuild(() => [1], { capacity: 100, errorRate: 1e-9 })
    await plain.save()
    await filter.add(2)
    expect(await filter.mightHave([1, 2, 3])).toEqual([true, true, false])

    await server.restart({ fromSnapshot: true })

    await until(() =>
      cache.peek('any').then(
        () => true,
        () => false,
      ),
    )
    expect(await plain.exists('hk:default:~hk:bloom:{ids}')).toBe(1)
    expect([await filter.isBuilt(), await filter.mightHave([1, 2])]).toEqual([false, [true, true]])
  })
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
