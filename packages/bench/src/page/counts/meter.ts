import type { Redis } from 'ioredis'

const VALUE_READS = ['get', 'hgetall']
/** These look a key up, and give a fact about it in place of its value. */
const OTHER_LOOKUPS = ['pttl', 'ttl', 'pexpiretime', 'type', 'exists', 'touch', 'strlen', 'hlen', 'hpttl']

/** What reached Redis. */
export interface Arrivals {
  /** Of a key's value. */
  reads: number
  /** Those inside scripts and transactions count too, but the meter's own do not. */
  commands: number
}

/** Counts what reaches the server while `work` runs. It resets the server's statistics. */
export async function arrivalsDuring(admin: Redis, work: () => Promise<unknown>): Promise<Arrivals> {
  await admin.config('RESETSTAT')
  await work()
  const info = await admin.info('all')
  const total = (pattern: string) =>
    [...info.matchAll(new RegExp(`^${pattern}(\\d+)`, 'gm'))].reduce(
      (sum, [, count]) => sum + Number(count),
      0,
    )
  const calls = (names: string[]) => total(`cmdstat_(?:${names.join('|')}):calls=`)
  // A client may merge GETs into one MGET. That is still a read for each key, which only the look-ups show.
  const reads =
    calls(['mget']) > 0 ? total('keyspace_(?:hits|misses):') - calls(OTHER_LOOKUPS) : calls(VALUE_READS)
  return { reads, commands: calls(['[^:]+']) - calls(['config\\|resetstat', 'config']) }
}
