import { setImmediate } from 'node:timers/promises'
import { type ChildHandle, type RedisServer, startProcess, until } from '@hotkeep/testkit'
import { createHotCache } from 'hotkeep'
import type { CdcConfig, CdcStatus } from 'hotkeep-cdc'
import { DATABASE_NAMES, type Database, startDatabase } from '../cdc/databases.js'
import { percentile } from '../harness/statistics.js'
import type { Bench, Suite } from '../harness/suite.js'

const INSTANCES = 10
const ROWS_PER_INSERT = 100
const TTL = { ttl: '1h' } as const
const PATIENT = { timeout: 600_000 }

interface Stage {
  bench: Bench
  /** The database's. */
  name: string
  database: Database
  redis: RedisServer
  /** Starts hotkeep-cdc in a new process. */
  follow(): Promise<ChildHandle>
}

const statusOf = (follower: ChildHandle) => follower.call<CdcStatus & { peakBytes: number }>('status')

async function end(follower: ChildHandle): Promise<void> {
  await follower.call('close')
  await follower.stop()
}

/** The clock starts before the statement is sent, so the commit itself is counted. */
async function latency({ bench, name, database, redis, follow }: Stage): Promise<void> {
  const follower = await follow()
  const options = { app: 'bench', fleet: false, rules: [{ match: '*', threshold: 2 }] }
  const caches = Array.from({ length: INSTANCES }, () => createHotCache(redis.client(), options))
  const times: number[] = []
  await database.query("INSERT INTO products VALUES (0, 'hot', 0)")
  await until(async () => (await statusOf(follower)).changes > 0)
  const warmUp = bench.size(100, 2)
  for (let round = 0; round < warmUp + bench.size(1000, 10); round++) {
    const hasCopy = (cache: (typeof caches)[number]) => cache.stats().localEntries > 0
    await until(async () => {
      // Reads must outnumber invalidations, or the key counts as write-hot and is not held.
      for (const cache of caches) {
        for (let read = 0; read < 50; read++) await cache.getOrLoad('product:0', () => round, TTL)
      }
      return caches.every(hasCopy)
    })
    const start = performance.now()
    await database.query(`UPDATE products SET price = ${round + 1} WHERE id = 0`)
    while (caches.some(hasCopy)) {
      if (performance.now() - start > 10_000) throw new Error('A copy was never dropped')
      await setImmediate()
    }
    if (round >= warmUp) times.push(performance.now() - start)
    if (await caches[0]?.peek('product:0')) throw new Error('The copies went, but the entry did not')
  }
  const label = `${name} latency: from commit to the last of ${INSTANCES} copies dropped`
  bench.measure({ name: `${label}, p50`, value: percentile(times, 0.5), unit: 'ms' })
  bench.measure({ name: `${label}, p99`, value: percentile(times, 0.99), unit: 'ms', target: { atMost: 50 } })
  await Promise.all([end(follower), ...caches.map((cache) => cache.close())])
}

/** The changes are made first, so that the figure is of following them and not of making them. */
async function catchUp({ redis, follow }: Stage, rows: number, write: () => Promise<unknown>) {
  const cache = createHotCache(redis.client(), { app: 'bench', fleet: false })
  await end(await follow())
  await write()
  await cache.set(`product:${rows}`, 'old', TTL)
  const follower = await follow()
  const start = performance.now()
  const early = (await statusOf(follower)).changes
  const { peakBytes } = await until(async () => {
    const status = await statusOf(follower)
    return status.changes >= rows && status
  }, PATIENT)
  const perSecond = (rows - early) / ((performance.now() - start) / 1000)
  if (await cache.peek(`product:${rows}`)) throw new Error("The last row's entry was not invalidated")
  await Promise.all([end(follower), cache.close()])
  return { perSecond, peakBytes }
}

async function flood(stage: Stage): Promise<void> {
  const { bench, name, database } = stage
  const rows = bench.size(1_000_000, 5000)
  const rate = { unit: 'row changes a second', target: { atLeast: 50_000 } }
  const inserts = await catchUp(stage, rows, async () => {
    for (let id = 1; id <= rows; id += ROWS_PER_INSERT) {
      const values = Array.from(
        { length: ROWS_PER_INSERT },
        (_, index) => `(${id + index}, 'a product of some kind', 1)`,
      )
      await database.query(`INSERT INTO products VALUES ${values}`)
    }
  })
  bench.measure({
    name: `${name} flood: inserts, ${ROWS_PER_INSERT} to a transaction`,
    value: inserts.perSecond,
    ...rate,
  })
  const update = await catchUp(stage, rows, () =>
    database.query('UPDATE products SET price = 2 WHERE id > 0'),
  )
  const label = `${name} flood: one transaction that updates ${rows.toLocaleString('en')} rows`
  bench.measure({ name: label, value: update.perSecond, ...rate })
  bench.measure({
    name: `${label}, peak resident memory`,
    value: update.peakBytes / 1e6,
    unit: 'MB',
    target: { atMost: 256 },
  })
}

async function takeover({ bench, name, follow }: Stage): Promise<void> {
  const leader = await follow()
  const standby = await follow()
  const start = performance.now()
  await leader.kill()
  await until(async () => (await statusOf(standby)).role === 'leader', PATIENT)
  const value = (performance.now() - start) / 1000
  bench.measure({
    name: `${name} takeover: a standby follows after kill -9`,
    value,
    unit: 's',
    target: { atMost: 10 },
  })
  await end(standby)
}

export default {
  description: 'hotkeep-cdc on MariaDB and PostgreSQL: latency, throughput, memory and takeover',
  async run(bench) {
    for (const name of DATABASE_NAMES) {
      const measures = [latency, flood, takeover].filter((measure) => bench.wants(`${name} ${measure.name}`))
      if (measures.length === 0) continue
      const [database, redis] = await Promise.all([startDatabase(bench, name), bench.redis()])
      const tables = { products: { keys: ['product:{id}'] } }
      const config: CdcConfig = { redis: redis.url, app: 'bench', source: database.server.url, tables }
      const follow = async () => {
        const follower = startProcess(new URL('../cdc/follower-process.js', import.meta.url))
        bench.defer(() => follower.kill())
        await follower.call('start', config)
        return follower
      }
      for (const measure of measures) await measure({ bench, name, database, redis, follow })
    }
  },
} satisfies Suite
