import { setImmediate } from 'node:timers/promises'
import { seededRandom, sleep, zipf } from '@hotkeep/testkit'
import { createHotCache } from 'hotkeep'
import { LRUCache } from 'lru-cache'
import { inThousands } from '../contenders/local.js'
import { COLD_READS_PER_HOT, scanner } from '../contenders/scan.js'
import { evenlySpaced, type Read, readTraces } from '../fleet/traces.js'
import { startRemote } from '../harness/remote.js'
import { figure } from '../harness/report.js'
import type { Bench, Suite } from '../harness/suite.js'

const READS_PER_SECOND = 10_000
const ENTRIES = 1000
const ZIPF_KEYS = 100_000
const STORE_COLD_KEYS = "for i = 0, ARGV[1] - 1 do redis.call('set', 'cold:' .. i, 'cold:' .. i) end"

function syntheticZipf(reads: number): [string, Read[]] {
  const draw = zipf(ZIPF_KEYS, 0.99, seededRandom(4))
  const keys = Array.from({ length: reads }, () => `key:${draw()}`)
  return [`synthetic Zipf (0.99, ${figure(ZIPF_KEYS)} keys)`, evenlySpaced(keys, READS_PER_SECOND)]
}

/** Its fills take no time, which no real cache's do, so the comparison leans its way. */
function cacheEverything(reads: Read[]): { hits: number; misses: number } {
  const lru = new LRUCache<string, true>({ max: ENTRIES })
  let hits = 0
  for (const { key } of reads) {
    if (lru.get(key)) hits++
    else lru.set(key, true)
  }
  return { hits, misses: reads.length - hits }
}

/** Each read is sent when it is due, whether or not the earlier ones have been answered. */
async function replay(bench: Bench, name: string, reads: Read[]): Promise<void> {
  const server = await bench.redis()
  const client = server.client()
  const valueFor = (key: string) => key.padEnd(100, '.')
  await inThousands([...new Set(reads.map(({ key }) => key))], (key) => client.set(key, valueFor(key)))
  const cache = createHotCache(client, { rules: [{ match: '*' }], local: { maxEntries: ENTRIES } })
  bench.defer(() => cache.close())
  await cache.ready()

  let right = 0
  const answers: Promise<unknown>[] = []
  const began = performance.now()
  for (const [index, { key, at }] of reads.entries()) {
    // A replay that has fallen behind must still let replies and fills in.
    if (index % (READS_PER_SECOND / 1000) === 0) await setImmediate()
    while (performance.now() < began + at) await sleep(1)
    answers.push(cache.client.get(key).then((value) => value === valueFor(key) && right++, console.error))
  }
  const rate = (reads.length * 1000) / (performance.now() - began)
  await Promise.all(answers)
  if (right < reads.length) throw new Error(`${name}: ${reads.length - right} reads gave a wrong value`)

  // A read that shares the fill of an earlier one is a hit for an LRU whose fills take no time.
  const { localHits, sharedReads } = cache.stats()
  const hits = localHits + sharedReads
  const lru = cacheEverything(reads)
  await cache.close()
  const atRedis = await server.calls('get')
  bench.measure({ name: `${name}: ${reads.length} reads replayed at`, value: rate, unit: 'a second' })
  bench.measure({
    name: `${name}: ${hits} hits, as a share of the LRU's ${lru.hits}`,
    value: (100 * hits) / lru.hits,
    unit: '%',
    target: { atLeast: 100 },
  })
  bench.measure({
    name: `${name}: ${atRedis} reads at Redis, as a share of the LRU's ${lru.misses} misses`,
    value: (100 * atRedis) / lru.misses,
    unit: '%',
    target: { atMost: 100 },
  })
}

async function scan(bench: Bench): Promise<void> {
  const keys = bench.size(1_000_000, 10_000)
  const server = await bench.redis()
  await server.command('eval', STORE_COLD_KEYS, 0, keys)
  await server.command('set', 'hot', 'hot')
  const module = new URL('../contenders/scan.js', import.meta.url)
  const { call, kill } = await startRemote(module, scanner, { url: server.url, maxEntries: ENTRIES })
  bench.defer(kill)
  const early = await call('scanTo', keys / 10)
  const late = await call('scanTo', keys)
  bench.measure({
    name: `scan: local share of a hot key's reads, one for each ${COLD_READS_PER_HOT} cold ones`,
    value: (100 * (early.hotHits + late.hotHits)) / (early.hotReads + late.hotReads),
    unit: '%',
    target: { atLeast: 99.9 },
  })
  bench.measure({ name: "scan: fills, the hot key's included", value: late.fills, unit: 'in all' })
  const name = (count: number) => `scan: the process's heap and buffers after ${figure(count)} cold keys`
  bench.measure({ name: name(keys / 10), value: early.bytes / 1e6, unit: 'MB' })
  bench.measure({
    name: name(keys),
    value: late.bytes / 1e6,
    unit: 'MB',
    target: { atMost: (1.1 * early.bytes) / 1e6 },
  })
}

export default {
  description:
    'hits and reads at Redis beside a cache-everything LRU, and a hot key in a scan; reads HOTKEEP_TRACES',
  async run(bench) {
    const traces = readTraces(READS_PER_SECOND, bench.size(Number.POSITIVE_INFINITY, 3000))
    if (traces.length === 0) {
      console.log('HOTKEEP_TRACES is not set, so the trace is synthetic.')
      traces.push(syntheticZipf(bench.size(200_000, 3000)))
    }
    console.log(`Both caches start empty and hold ${figure(ENTRIES)} keys. The rule is { match: '*' }.`)
    for (const [name, reads] of traces) if (bench.wants(name)) await replay(bench, name, reads)
    if (bench.wants('scan')) await scan(bench)
  },
} satisfies Suite
