import { strictEqual } from 'node:assert'
import { createHotCache } from 'hotkeep'
import { Redis } from 'ioredis'
import { keptBytes } from '../harness/usage.js'
import { makeLocal } from './local.js'

const CALLERS = 64
export const COLD_READS_PER_HOT = 100

/** Reads `cold:0`, `cold:1` and so on once each, and `hot` in between. Each key's value is its name. */
export async function scanner({ url, maxEntries }: { url: string; maxEntries: number }) {
  const cache = createHotCache(new Redis(url), { rules: [{ match: '*' }], local: { maxEntries } })
  await cache.ready()
  const read = async (key: string) => strictEqual(await cache.client.get(key), key)
  let next = 0
  return {
    /** Goes on until `end` cold keys have been read in all. */
    async scanTo(end: number) {
      if (next === 0) await makeLocal(cache, () => read('hot'))
      // A cold key is read once, so every local hit is the hot key's.
      const { localHits } = cache.stats()
      let hotReads = 0
      async function caller() {
        while (next < end) {
          const index = next++
          await read(`cold:${index}`)
          if (index % COLD_READS_PER_HOT > 0) continue
          hotReads++
          await read('hot')
        }
      }
      await Promise.all(Array.from({ length: CALLERS }, caller))
      const stats = cache.stats()
      return { hotReads, hotHits: stats.localHits - localHits, fills: stats.fills, bytes: await keptBytes() }
    },
  }
}
