import { fileURLToPath } from 'node:url'
import { startPostgres, startRedis, until } from '@hotkeep/testkit'
import { createHotCache, type HotCache } from 'hotkeep'
import { readConfig, reconcile, startCdc } from 'hotkeep-cdc'
import { Redis } from 'ioredis'
import pg from 'pg'

interface Product {
  id: number
  name: string
  price: number
}

const [redis, postgres] = await Promise.all([startRedis(), startPostgres()])
const db = new pg.Pool({ connectionString: postgres.url })
await db.query(`CREATE TABLE products (id int PRIMARY KEY, name text, price int);
  INSERT INTO products VALUES (1, 'tea', 10)`)

// `hotkeep-cdc --config cdc.yaml` does the same in a process of its own.
const file = fileURLToPath(new URL('../cdc.yaml', import.meta.url))
const config = await readConfig(file, { REDIS_URL: redis.url, DATABASE_URL: postgres.url })
let cdc = await startCdc(config)

// This is all the caching code that the app has. It never invalidates.
const clients = [new Redis(redis.url), new Redis(redis.url)]
const instances = clients.map((client) => createHotCache(client, { app: 'shop', redisTimeout: '10s' }))
function product(cache: HotCache, id: number) {
  const load = async () =>
    (await db.query<Product>('SELECT * FROM products WHERE id = $1', [id])).rows[0] ?? null
  return cache.getOrLoad(`product:${id}`, load, { ttl: '1h', nullTtl: '1h' })
}

async function show(id: number, price: number | undefined): Promise<void> {
  const agreed = async () => {
    const found = await Promise.all(instances.map((cache) => product(cache, id)))
    return found.every((each) => each?.price === price) && JSON.stringify(found[0])
  }
  console.log(`  both instances read product ${id} as ${await until(agreed, { timeout: 60_000 })}`)
}

async function byHand(sql: string): Promise<void> {
  console.log(`  by hand: ${sql}`)
  await db.query(sql)
}

console.log('An update reaches every instance, though the TTL is an hour.')
await show(1, 10)
await byHand('UPDATE products SET price = 12 WHERE id = 1')
await show(1, 12)

console.log('An insert clears a cached null.')
await show(2, undefined)
await byHand("INSERT INTO products VALUES (2, 'jam', 20)")
await show(2, 20)

console.log('A change made while hotkeep-cdc is stopped is applied when it starts again.')
await cdc.close()
await byHand('UPDATE products SET price = 15 WHERE id = 1')
await show(1, 12)
cdc = await startCdc(config)
await show(1, 15)

console.log('Reconciliation finds an entry that a bug has cached wrongly.')
await instances[0]?.set('product:2', { id: 2, name: 'jam', price: 0 }, { ttl: '1h' })
await show(2, 0)
await reconcile(config, { onDifference: ({ key, reason }) => console.log(`  repairing ${key}: ${reason}`) })
await show(2, 20)

await Promise.all([cdc.close(), db.end(), ...instances.map((cache) => cache.close())])
for (const client of clients) client.disconnect()
db.on('error', () => {})
await Promise.all([redis.stop(), postgres.stop()])
