// One process of the shop.
import { setTimeout as sleep } from 'node:timers/promises'
import { serve } from '@hono/node-server'
import { serveCalls } from '@hotkeep/testkit'
import { Hono } from 'hono'
import { createHotCache } from 'hotkeep'
import { flashSale, onlineCount } from 'hotkeep/patterns'
import { Redis } from 'ioredis'
import { Pool } from 'pg'
import { Orders } from './orders.js'
import { Products } from './products.js'
import { ABUSE_THRESHOLD, SALE, STOCK } from './settings.js'

const { SHOP_REDIS_URL = '', SHOP_DATABASE_URL } = process.env
const redis = new Redis(SHOP_REDIS_URL)
const db = new Pool({ connectionString: SHOP_DATABASE_URL, max: 4 })
const cache = createHotCache(redis, {
  app: 'shop',
  // Redis shares this machine with the crowd, so a short silence is no outage. One would fail the warm-up.
  redisTimeout: '10s',
  rules: [
    { match: 'client:*', threshold: ABUSE_THRESHOLD, window: '1m', local: false },
    { match: 'product:*', threshold: 20, window: '1m' },
  ],
})
const sale = flashSale(redis, SALE)
const online = onlineCount(redis, 'shop', { onlineFor: '10m' })
const products = new Products(cache, db)
const orders = new Orders(redis, sale, db)

const app = new Hono<{ Variables: { user: string } }>()

app.use(async (c, next) => {
  const user = c.req.header('x-user') ?? 'guest'
  if (!/^[\w-]{1,64}$/.test(user))
    return c.json({ error: 'x-user must be 1 to 64 letters, digits, _ or -' }, 400)
  // With a detector this is true even for a client that spreads its requests over the processes.
  if (cache.record(`client:${user}`)) return c.json({ error: 'Too many requests' }, 429)
  online.heartbeat(user)
  c.set('user', user)
  return next()
})

app.get('/products/:id{[0-9]{1,9}}', async (c) => {
  const product = await products.get(Number(c.req.param('id')))
  return product ? c.json({ ...product, online: await online.count() }) : c.notFound()
})

app.put('/products/:id{[0-9]{1,9}}/price', async (c) => {
  const cents = await c.req.text()
  if (!/^\d{1,9}$/.test(cents)) return c.json({ error: 'The body must be a whole number of cents' }, 400)
  await products.setPrice(Number(c.req.param('id')), Number(cents))
  return c.json({ cents: Number(cents) })
})

app.post('/sale/entries', async (c) => c.json(await sale.enter(c.get('user'))))

app.post('/sale/payment', async (c) =>
  (await orders.pay(c.get('user'))) ? c.json({ paid: true }) : c.json({ error: 'No open order' }, 404),
)

async function workOnOrders(): Promise<never> {
  for (;;) {
    await orders
      .placeAll()
      .catch((error: Error) => console.error(`The order worker will retry: ${error.message}`))
    await sleep(100)
  }
}

serveCalls({
  /** Resolves to the shop's URL. */
  async start() {
    await cache.ready()
    await Promise.all([products.warm(), sale.open({ stock: STOCK })])
    void workOnOrders()
    return new Promise((resolve) =>
      serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) =>
        resolve(`http://127.0.0.1:${port}`),
      ),
    )
  },
  stats: () => ({ ...cache.stats(), rowsRead: products.rowsRead }),
  isHot: (key: string) => cache.isHot(key),
  lapseUnpaid: () => orders.lapseUnpaid(),
})
