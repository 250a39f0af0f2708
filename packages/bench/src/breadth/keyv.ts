import { HotkeepStore } from 'hotkeep/keyv'
import { flat, giving, listOf } from './call.js'
import type { Group } from './group.js'

export const keyv: Group = {
  input: 'keys in the Keyv store',
  sizes: [1, 100, 1000, 10_000],
  settings: ['standalone', 'Cluster'],
  async setUp(fixture, count) {
    const store = new HotkeepStore(await fixture.open())
    const keys = listOf(count, (index) => `key:${index}`)
    const yeses = listOf(count, () => true)
    const entries = keys.map((key) => ({ key, value: key }))
    const setAll = () => store.setMany(entries)
    await setAll()
    return {
      setMany: giving(yeses, setAll),
      getMany: giving(keys, () => store.getMany(keys)),
      hasMany: giving(yeses, () => store.hasMany(keys)),
      'set, get, has, delete': flat(
        giving([true, 'value', true, true], () =>
          Promise.all([store.set('one', 'value'), store.get('one'), store.has('one'), store.delete('one')]),
        ),
      ),
      iterator: giving(count, async () => {
        const found = new Set<string>()
        for await (const [key] of store.iterator()) found.add(key)
        return found.size
      }),
      deleteMany: { ...giving(true, () => store.deleteMany(keys)), beforeOperation: setAll },
      clear: { ...giving(undefined, () => store.clear()), beforeOperation: setAll },
    }
  },
}
