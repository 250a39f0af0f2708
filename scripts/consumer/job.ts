// A user's program, which test-packages.js compiles and runs where the packages are installed.
import { deepStrictEqual, match, ok, strictEqual } from 'node:assert'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { createHotCache } from 'hotkeep'
import { HotkeepStore } from 'hotkeep/keyv'
import { withLock } from 'hotkeep/patterns'
import { type CdcConfig, checkDatabase } from 'hotkeep-cdc'
import { startDetector } from 'hotkeep-detector'
import { type Cluster, Redis } from 'ioredis'
// pg under another name, so that it cannot stand in for a dependency that a package forgot.
import { Client } from 'job-pg'
import { Keyv } from 'keyv'

const { JOB_REDIS = '', JOB_POSTGRES = '' } = process.env
const app = `job-${process.pid}`
const plain = new Redis(JOB_REDIS)
const cache = createHotCache(new Redis(JOB_REDIS), {
  app,
  rules: [{ match: '*', threshold: 3, window: '10s' }],
})
// The wrapped client must have the user's own type, from the user's own version of ioredis.
const redis: Redis = cache.client
export const wrapCluster = (cluster: Cluster): Cluster => createHotCache(cluster).client

async function until(condition: () => Promise<unknown>): Promise<void> {
  for (const deadline = Date.now() + 30_000; !(await condition()); await sleep(10)) {
    ok(Date.now() < deadline, `Timed out waiting for ${condition}`)
  }
}

function untilLocal(read: () => Promise<unknown>): Promise<void> {
  const before = cache.stats().localHits
  return until(() => read().then(() => cache.stats().localHits > before))
}

/** Runs a package's command on this Node for as long as `use` takes. */
async function withCommand(
  name: string,
  args: string[],
  use: (output: AsyncIterable<string>) => Promise<void>,
) {
  const child = spawn(process.execPath, [`node_modules/.bin/${name}`, ...args], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  process.once('exit', () => child.kill())
  const exited = once(child, 'exit')
  await use(createInterface(child.stdout))
  child.stdout.resume()
  child.kill()
  deepStrictEqual(await exited, [0, null])
}

async function sdk(): Promise<void> {
  await cache.ready()
  await plain.hset('product', 'price', 199)
  await untilLocal(() => redis.hgetall('product'))
  deepStrictEqual(await redis.hgetall('product'), { price: '199' })
  await plain.hset('product', 'price', 149)
  await until(async () => (await redis.hgetall('product')).price === '149')
  const replies = await redis.multi().hset('product', 'price', 99).hget('product', 'price').exec()
  deepStrictEqual([replies?.[1], await redis.hgetall('product')], [[null, '99'], { price: '99' }])

  const user = (name: string): Promise<string> => cache.getOrLoad('user', () => name, { ttl: '1m' })
  deepStrictEqual([await user('Ada'), await user('Bo')], ['Ada', 'Ada'])
  await cache.invalidate('user')
  strictEqual(await user('Bo'), 'Bo')
  strictEqual(await withLock(redis, 'lock', async () => 7), 7)

  const keyv = new Keyv(new HotkeepStore(cache))
  await keyv.set('a', { b: 1 })
  await untilLocal(() => keyv.get('a'))
  await keyv.clear()
  strictEqual(await keyv.get('a'), undefined)
}

async function detector(): Promise<void> {
  const embedded = await startDetector({ redis: plain, stateDir: 'state' })
  await until(() => redis.get('a').then(() => embedded.hotKeys(app).keys.some(({ key }) => key === 'a')))
  await embedded.close()

  const args = ['--redis', JOB_REDIS, '--port', '0', '--state-dir', 'state']
  await withCommand('hotkeep-detector', args, async (output) => {
    let url = ''
    for await (const line of output) {
      url = JSON.parse(line).url
      if (url) break
    }
    const get = (path: string) => fetch(new URL(path, url))
    await until(async () => {
      await redis.get('b')
      return (await (await get(`/api/apps/${app}/hot-keys`)).text()).includes('"key":"b"')
    })
    const page = await (await get('/')).text()
    const assets = Array.from(page.matchAll(/(?:src|href)="([^"#]+)"/g), ([, path]) => path)
    match(assets.join(), /\.js/)
    for (const path of assets) strictEqual((await get(path)).status, 200, path)
  })
}

async function cdc(): Promise<void> {
  const db = new Client(JOB_POSTGRES)
  await db.connect()
  await db.query(
    'CREATE TABLE products (id int PRIMARY KEY, price int); INSERT INTO products VALUES (1, 199)',
  )
  const load = async (): Promise<number> => (await db.query('SELECT price FROM products')).rows[0].price
  const price = () => cache.getOrLoad('product:1', load, { ttl: '1h' })
  const config: CdcConfig = {
    redis: JOB_REDIS,
    source: JOB_POSTGRES,
    app,
    tables: { products: { keys: ['product:{id}'] } },
  }
  await checkDatabase(config)
  writeFileSync('cdc.json', JSON.stringify(config))
  await withCommand('hotkeep-cdc', ['--config', 'cdc.json'], async (output) => {
    for await (const line of output) if (JSON.parse(line).role === 'leader') break
    await untilLocal(price)
    strictEqual(await price(), 199)
    await db.query('UPDATE products SET price = 149')
    await until(async () => (await price()) === 149)
  })
  // The next job needs the table's name, and PostgreSQL has only a few slots.
  await until(async () => (await db.query('SELECT FROM pg_replication_slots WHERE active')).rowCount === 0)
  await db.query('SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots')
  await db.query('DROP TABLE products')
  await db.end()
}

// It must end by itself, so whatever a package leaves open is a failure.
async function main(): Promise<void> {
  await sdk()
  await detector()
  await cdc()
  await cache.close()
  await Promise.all([redis.quit(), plain.quit()])
  const { version } = JSON.parse(readFileSync('node_modules/ioredis/package.json', 'utf8'))
  console.log(`passed on Node ${process.versions.node} with ioredis ${version}`)
}

main()
