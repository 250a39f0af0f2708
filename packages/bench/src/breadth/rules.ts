import { createHotCache, type Rule } from 'hotkeep'
import { flat, giving, listOf } from './call.js'
import type { Group } from './group.js'
import { scrapes } from './hot-keys.js'

/** Keys match the last rule, or none. */
export const rules: Group = {
  input: 'rules',
  sizes: [1, 10, 100, 1000],
  settings: ['standalone', 'Cluster', 'observe'],
  async setUp(fixture, count) {
    const rulesLike = (pattern: (name: string) => string): Rule[] => [
      ...listOf(count - 1, (index) => ({ match: pattern(`kind${index}`) })),
      { match: pattern('last'), threshold: 1, window: '1m' },
    ]
    const byPrefix = rulesLike((name) => `${name}:*`)
    const cache = await fixture.open({ rules: byPrefix })
    const bySuffix = await fixture.open({ rules: rulesLike((name) => `*:${name}`) })
    const byPart = await fixture.open({ rules: rulesLike((name) => `*:${name}:*`) })
    for (let index = 0; index < count; index++) cache.record(`kind${index}:0`)
    cache.record('last:0')
    const hotGet = giving(null, (index) => cache.client.get(`last:${index % 10}`))
    return {
      'client.get, hot': flat(fixture.held(cache, 10, hotGet)),
      'client.get, cold': flat(giving(null, (index) => cache.client.get(`other:${index}`))),
      'client.set': flat(giving('OK', (index) => cache.client.set(`other:written:${index % 100}`, index))),
      "record, cold, rules like 'a:*'": flat(giving(false, (index) => cache.record(`kind:${index}`))),
      "record, cold, rules like '*:a'": flat(giving(false, (index) => bySuffix.record(`${index}:kind`))),
      "record, cold, rules like '*:a:*'": flat(giving(false, (index) => byPart.record(`a:kind:${index}`))),
      explain: flat(giving('last:*', (index) => cache.explain(`last:${index}`).rule)),
      stats: giving(1, () => Math.sign(cache.stats().hotKeys)),
      ...scrapes(cache),
      'createHotCache, ready and close': giving(undefined, async () => {
        const another = createHotCache(fixture.redis, { rules: byPrefix })
        await another.ready()
        await another.close()
      }),
    }
  },
}
