import { until } from '@hotkeep/testkit'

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
