import { until } from '@hotkeep/testkit'
import { CONTENDERS, type Label } from './contenders.js'
import { feed } from './feed.js'
import { range } from './page.js'
import { shop } from './shop.js'
import type { Route } from './store.js'

export const PAGES = { shop, feed }
export const PAGES_AT_ONCE = 32
/** Twice hotkeep's default `maxStale`. */
const CATCH_UP_MS = 2000

export interface AppParams {
  label: Label
  page: keyof typeof PAGES
  route: Route
  scale: number
}

/** One contender serving one page, in a process of its own. */
export async function app({ label, page: name, route, scale }: AppParams) {
  const page = PAGES[name]
  const store = await CONTENDERS[label](route, page)
  const servePage = page.open(store, scale)
  let staleReads = 0

  return {
    /** Serves pages until both the time has passed and that many are done. */
    async serve(leastMs: number, leastPages: number) {
      const began = performance.now()
      let pages = 0
      const visitor = async () => {
        do {
          const stale = await servePage()
          staleReads += stale
        } while (++pages < leastPages || performance.now() - began < leastMs)
      }
      await Promise.all(range(PAGES_AT_ONCE).map(visitor))
      return { pages, ms: performance.now() - began }
    },

    /** The counter has stopped at `value`, so a client that goes on giving another has missed a write. */
    async catchUp(value: number) {
      const isCurrent = async () => (await store.get(page.counter.key)) === String(value)
      await until(isCurrent, { timeout: CATCH_UP_MS }).catch(() => staleReads++)
    },

    totals: async () => ({ staleReads, held: await store.held() }),
  }
}
