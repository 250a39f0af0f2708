import { startMariaDb, startPostgres, until } from '@hotkeep/testkit'
import mysql from 'mysql2/promise'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import { NEW, OLD } from './builds.js'
import { owned, setUp, TTL } from './fixture.js'

const PATIENT = { timeout: 60_000 }

const DATABASES = [
  { title: 'MariaDB', start: startMariaDb, connect: (url) => mysql.createConnection(url) },
  {
    title: 'PostgreSQL',
    start: startPostgres,
    async connect(url) {
      const client = new pg.Client(url)
      await client.connect()
      return client
    },
  },
]

test.each(DATABASES)(
  'each build resumes from the other’s checkpoint on $title',
  async ({ start, connect }) => {
    const { server, instance } = await setUp()
    const database = await owned(start())
    const sql = await connect(database.url)
    onTestFinished(() => sql.end())
    await sql.query('CREATE TABLE products (id bigint PRIMARY KEY, price int)')
    await sql.query('INSERT INTO products VALUES (1, 10), (2, 20)')
    const tables = { products: { keys: ['product:{id}'], tags: ['prices:{id}'] } }

    async function follow(build) {
      const { startCdc } = await build.cdc()
      const cdc = await startCdc({ redis: server.url, app: 'shop', source: database.url, tables })
      onTestFinished(() => cdc.close())
      await until(() => cdc.status().role === 'leader', PATIENT)
      return cdc
    }

    await (await follow(OLD)).close()
    for (const [follower, app] of [
      [NEW, OLD],
      [OLD, NEW],
    ]) {
      const cache = await instance(app)
      for (const key of ['product:1', 'product:2']) await cache.set(key, 'old', TTL)
      await sql.query('UPDATE products SET price = price + 1 WHERE id = 1')
      const cdc = await follow(follower)
      await until(async () => (await cache.peek('product:1')) === undefined, PATIENT)
      // A checkpoint that was not understood would have retired the whole table.
      expect(await cache.peek('product:2')).toMatchObject({ value: 'old' })
      expect(cdc.status()).toMatchObject({ gaps: 0, retirements: 0 })
      await cdc.close()
    }
  },
)
