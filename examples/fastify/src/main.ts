// Runs two instances of app.ts on a throwaway Redis and PostgreSQL, and sends them requests.
import { startPostgres, startRedis, until } from '@hotkeep/testkit'
import { Client } from 'pg'
import { buildApp, type Product } from './app.js'

const [redis, postgres] = await Promise.all([startRedis(), startPostgres()])
const db = await new Client(postgres.url).connect()
await db.query(`CREATE TABLE products (id int PRIMARY KEY, name text, price int);
                INSERT INTO products VALUES (42, 'Teapot', 199)`)
await db.end()

const apps = [buildApp(redis.url, postgres.url), buildApp(redis.url, postgres.url)]
const urls = await Promise.all(apps.map((app) => app.listen({ host: '127.0.0.1', port: 0 })))
const askBoth = <T>(path: string) =>
  Promise.all(urls.map(async (url) => (await fetch(url + path)).json() as T))
const products = () => askBoth<Product>('/products/42')
const stats = () => askBoth<{ queries: number; localHits: number }>('/stats')

await Promise.all(Array.from({ length: 50 }, products))
const queries = (await stats()).reduce((sum, each) => sum + each.queries, 0)
console.log(`100 requests at once to 2 instances. Queries to PostgreSQL: ${queries}`)

await until(async () => (await products()) && (await stats()).every((each) => each.localHits > 0))
console.log('The product is hot, and both instances serve it from memory.')

await fetch(`${urls[0]}/products/42`, {
  method: 'PATCH',
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify({ price: 149 }),
})
await until(async () => (await products()).every(({ price }) => price === 149))
console.log(`After a PATCH to one instance, both return ${JSON.stringify((await products())[1])}`)

await Promise.all(apps.map((app) => app.close()))
await Promise.all([redis.stop(), postgres.stop()])
