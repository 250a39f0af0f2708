import { until } from '@hotkeep/testkit'
import type { HotCache } from 'hotkeep'
import type { Cluster, Redis } from 'ioredis'

const READS_PER_TRY = 50

/** Repeats `read` until one run of it makes `hits` local hits. */
export async function makeLocal(
  cache: { stats(): { localHits: number } },
  read: () => unknown,
  hits = 1,
): Promise<void> {
  const isLocal = async () => {
    await Promise.all(Array.from({ length: READS_PER_TRY }, read))
    const before = cache.stats().localHits
    await read()
    return cache.stats().localHits - before >= hits
  }
  await until(isLocal, { message: 'hot reads to be served locally' })
}

/** Calls `work` for every item, a thousand at a time. */
export async function inThousands<Item>(items: Item[], work: (item: Item) => unknown): Promise<void> {
  for (let first = 0; first < items.length; first += 1000) {
    await Promise.all(items.slice(first, first + 1000).map((item) => work(item)))
  }
}

/** Reads the keys that have no copy until each has one. */
export async function holdAll(cache: HotCache<Redis | Cluster>, keys: string[]): Promise<void> {
  let missing = keys
  const allHeld = async () => {
    await inThousands(missing, (key) => cache.client.get(key))
    missing = missing.filter((key) => !cache.explain(key).held)
    return missing.length === 0
  }
  await until(allHeld, { timeout: 60_000, message: `${keys.length} keys to be held` })
}
