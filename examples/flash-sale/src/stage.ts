import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Show, startPostgres, startProcess, startRedis } from '@hotkeep/testkit'
import { startDetector } from 'hotkeep-detector'
import { Pool } from 'pg'
import { PRODUCTS } from './products.js'
import { SHOPS } from './settings.js'

const SCHEMA = `
  CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL, cents int NOT NULL);
  INSERT INTO products SELECT id, 'Sneaker no. ' || id, 9900 FROM generate_series(1, ${PRODUCTS}) id;
  CREATE TABLE orders (user_id text PRIMARY KEY, position int UNIQUE NOT NULL, state text NOT NULL DEFAULT 'unpaid')`

export type Stage = Awaited<ReturnType<typeof setStage>>

/** Starts the servers, a detector and the shop's processes. */
export async function setStage(defer: Show['defer']) {
  const server = await startRedis()
  defer(() => server.stop())
  const postgres = await startPostgres()
  defer(() => postgres.stop())
  const db = new Pool({ connectionString: postgres.url, max: 1 }).on('error', () => {})
  defer(() => db.end())
  await db.query(SCHEMA)

  const stateDir = await mkdtemp(join(tmpdir(), 'hotkeep-flash-sale-'))
  defer(() => rm(stateDir, { recursive: true, force: true }))
  const detector = await startDetector({ redis: server.url, port: 0, stateDir })
  defer(() => detector.close())

  const env = { SHOP_REDIS_URL: server.url, SHOP_DATABASE_URL: postgres.url }
  const shops = Array.from({ length: SHOPS }, () =>
    startProcess(new URL('./shop.js', import.meta.url), { env }),
  )
  defer(() => Promise.all(shops.map((shop) => shop.kill())))
  /** Calls a function in every process. */
  const inShops = <Result>(name: string, ...args: unknown[]) =>
    Promise.all(shops.map((shop) => shop.call<Result>(name, ...args)))
  return {
    redis: server.client(),
    db,
    dashboard: detector.url,
    urls: await inShops<string>('start'),
    inShops,
  }
}
