import { deepStrictEqual, ok, strictEqual } from 'node:assert'
import { until } from '@hotkeep/testkit'
import { flashSale, type Outcome } from 'hotkeep/patterns'
import { PRODUCTS, type Product } from './products.js'
import { ABUSE_THRESHOLD, SALE, SALE_PRODUCT, SHOPS, STOCK } from './settings.js'
import type { Stage } from './stage.js'

const AT_ONCE = 30
const UNPAID = 10
const PAGE = `/products/${SALE_PRODUCT}`

type Page = Product & { online: number }

/** Runs `visit` for each user, some at a time. */
async function crowd(users: string[], visit: (user: string) => Promise<unknown>): Promise<void> {
  const queue = users.values()
  const loop = async () => {
    for (const user of queue) await visit(user)
  }
  await Promise.all(Array.from({ length: AT_ONCE }, loop))
}

/** Plays the sale against the shop over HTTP, and throws if an outcome is wrong. */
export async function tell({ redis, db, urls, inShops }: Stage, visitors: number): Promise<void> {
  const sale = flashSale(redis, SALE)
  const users = Array.from({ length: visitors }, (_, index) => `visitor-${index}`)
  const say = (topic: string, text: string) => console.log(`${topic.padEnd(9)} ${text}`)
  const stats = () => inShops<Record<'rowsRead' | 'localHits' | 'detectors', number>>('stats')
  const total = async (name: 'rowsRead' | 'localHits') =>
    (await stats()).reduce((sum, each) => sum + each[name], 0)
  const ordered = async (state: string) =>
    (await db.query('SELECT user_id FROM orders WHERE state = $1 ORDER BY position', [state])).rows.map(
      (row) => row.user_id,
    )

  // Requests go round the processes, as from a load balancer.
  let sent = 0
  async function request<Body>(user: string, method: string, path: string, body?: string, status = 200) {
    const response = await fetch(urls[sent++ % SHOPS] + path, { method, body, headers: { 'x-user': user } })
    strictEqual(response.status, status, `${method} ${path} gave ${user} the status ${response.status}`)
    return (await response.json()) as Body
  }
  const told = new Set<string>()
  async function enter(user: string): Promise<Outcome> {
    const outcome = await request<Outcome>(user, 'POST', '/sale/entries')
    if (outcome.won) told.add(user)
    return outcome
  }

  await until(async () => (await stats()).every(({ detectors }) => detectors > 0))
  const warmed = await total('rowsRead')
  ok(warmed >= PRODUCTS, 'the warm-up left products out')
  say('warm-up', `${SHOPS} processes warmed ${PRODUCTS} products with ${warmed} rows from PostgreSQL`)

  await crowd(users, (user) => request(user, 'GET', PAGE))
  const [hits, rows] = [await total('localHits'), (await total('rowsRead')) - warmed]
  ok(hits > 0, 'the hot product was never served from memory')
  say('hot page', `${visitors} views: ${hits} from memory, ${rows} rows from PostgreSQL`)

  // Each look is by another of the visitors, so that it neither adds a user nor gets one blocked.
  const someone = () => users[sent % visitors] as string
  async function untilEveryPage(shows: (page: Page) => boolean): Promise<void> {
    const look = () => request<Page>(someone(), 'GET', PAGE)
    await until(async () => (await Promise.all(urls.map(look))).every(shows), { message: String(shows) })
  }
  await untilEveryPage(({ online }) => online === visitors)
  say('online', `every process counts exactly ${visitors} users`)

  await request(someone(), 'PUT', `${PAGE}/price`, '4900')
  await untilEveryPage(({ cents }) => cents === 4900)
  say('price', 'every process shows the sale price')

  await crowd(users, async (user) => deepStrictEqual(await enter(user), await enter(user)))
  const winners = await sale.winners()
  strictEqual(winners.length, STOCK)
  deepStrictEqual(told, new Set(winners))
  await until(async () => (await ordered('unpaid')).length === STOCK)
  deepStrictEqual(await ordered('unpaid'), winners)
  say(
    'sale',
    `${visitors} users entered twice each: ${winners.length} winners, all told so, all with an order`,
  )

  const pay = (user: string) => request(user, 'POST', '/sale/payment')
  await crowd(winners.slice(UNPAID), pay)
  const givenBack = (await inShops<number>('lapseUnpaid')).reduce((sum, each) => sum + each)
  strictEqual(givenBack, UNPAID)
  await crowd(users.filter((user) => !told.has(user)).slice(0, 3 * UNPAID), enter)
  await until(async () => (await ordered('unpaid')).length === UNPAID)
  await crowd(await ordered('unpaid'), pay)
  deepStrictEqual(await ordered('paid'), await sale.winners())
  say(
    'payment',
    `${givenBack} unpaid places went to others: ${(await ordered('paid')).length} orders are paid`,
  )

  // No process sees enough of these requests to block the client by itself.
  const each = ABUSE_THRESHOLD * 0.6
  await Promise.allSettled(Array.from({ length: each * SHOPS }, () => request('scraper', 'GET', PAGE)))
  await until(async () => (await inShops<boolean>('isHot', 'client:scraper')).every(Boolean))
  await Promise.all(urls.map(() => request('scraper', 'GET', PAGE, undefined, 429)))
  await request(someone(), 'GET', PAGE)
  say(
    'abuse',
    `a client sent each process ${each} requests, under the limit of ${ABUSE_THRESHOLD}: all now block it`,
  )
}
