import { Redis } from 'ioredis'
import { CONTENDERS, type Label } from '../contenders.js'
import type { Caching, Route } from '../store.js'
import { ROWS } from './rows.js'

const CACHING: Caching = { rules: [{ match: 'hot:*' }], glideKb: 1024 }
const QUICK_REPEATS = 3

/** One contender's side of the counts, in a process of its own. */
export function runner({ label, url, quick }: { label: Label; url: string; quick: boolean }) {
  const other = new Redis(url)
  const repeats = (full: number) => (quick ? QUICK_REPEATS : full)
  return {
    /** Each trial has an empty server and a new client, so that none depends on those before it. */
    async run(name: string, route: Route): Promise<number> {
      const row = ROWS.find((one) => one.name === name)
      if (!row) throw new Error(`There is no count named "${name}"`)
      await other.flushall()
      const store = await CONTENDERS[label](route, CACHING)
      try {
        return await row.trial({ store, other, repeats })
      } finally {
        await store.close()
      }
    },
  }
}
