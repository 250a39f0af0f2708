import { cached } from 'hotkeep'
import { update, updateBuffer } from 'hotkeep/patterns'
import { type Call, flat, giving, listOf, noLoad, THROUGH_STALLS, TTL } from './call.js'
import type { Group } from './group.js'

const ROW_BYTES = 100
const FROZEN = { ...TTL, frozen: true } as const

export const values: Group = {
  input: 'bytes in a value',
  sizes: [10, 1000, 10_000, 1_000_000],
  settings: ['standalone', 'Cluster', 'broadcast', 'observe'],
  async setUp(fixture, bytes) {
    const cache = await fixture.open(THROUGH_STALLS)
    const { client } = cache
    const text = 'x'.repeat(bytes)
    const buffer = Buffer.from(text)
    const rows = listOf(Math.ceil(bytes / ROW_BYTES), (id) => ({
      id,
      name: `${id}`.padEnd(Math.min(bytes, 90), '.'),
    }))
    const hash = Object.fromEntries(rows.map(({ id, name }) => [`field${id}`, name]))
    await Promise.all([client.set('hot:text', text), client.set('text', text), client.hset('hot:hash', hash)])
    await Promise.all(['hot:rows', 'hot:frozen', 'rows'].map((key) => cache.set(key, rows, TTL)))
    const family = cache.family('hot:family', { ...TTL, load: () => rows })
    const wrapped = cache.wrap(() => rows, { ...TTL, key: () => 'hot:wrapped' })
    const reloaded = cache.wrap(() => rows, { ...TTL, key: () => 'wrapped' })
    class Catalog {
      @cached(cache, { ...TTL, key: () => 'hot:method' })
      async list() {
        return rows
      }
    }
    const catalog = new Catalog()
    const hot = (result: unknown, read: Call['operation']) => fixture.held(cache, 1, giving(result, read))
    const shared = (call: Call) => (call.localHits ? flat(call) : call)
    return {
      'client.get, hot': shared(hot(text, () => client.get('hot:text'))),
      'client.getBuffer, hot': hot(buffer, () => client.getBuffer('hot:text')),
      'client.hgetall, hot': hot(hash, () => client.hgetall('hot:hash')),
      'getOrLoad, hot': hot(rows, () => cache.getOrLoad('hot:rows', noLoad, TTL)),
      'getOrLoad, hot, frozen': shared(hot(rows, () => cache.getOrLoad('hot:frozen', noLoad, FROZEN))),
      'family.get, hot': hot(rows, () => family.get(1)),
      'wrap, hot': hot(rows, () => wrapped()),
      '@cached, hot': hot(rows, () => catalog.list()),
      'client.get, cold': giving(text, () => client.get('text')),
      'getOrLoad, from Redis': giving(rows, () => cache.getOrLoad('rows', noLoad, TTL)),
      'invalidate, then getOrLoad loads': giving(rows, async () => {
        await cache.invalidate('loaded')
        return cache.getOrLoad('loaded', () => rows, TTL)
      }),
      'wrap: invalidate, then a call loads': giving(rows, () => reloaded.invalidate().then(() => reloaded())),
      peek: giving(rows, async () => (await cache.peek('rows'))?.value),
      'client.set': giving('OK', () => client.set('text', text)),
      set: giving(undefined, () => cache.set('rows', rows, TTL)),
      'family.set': giving(undefined, () => family.set(2, rows)),
      update: giving(text, () => update(client, 'text', (old) => old)),
      updateBuffer: giving(buffer, () => updateBuffer(client, 'text', (old) => old)),
    }
  },
}
