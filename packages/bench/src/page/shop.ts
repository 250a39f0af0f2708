// A shop's page: a rate limiter's script, and then together a session, a menu, 16 products and a stock counter.
import { seededRandom, zipf } from '@hotkeep/testkit'
import { inThousands } from '../contenders/local.js'
import { check } from '../harness/checks.js'
import { checkCounts, PAGES_PER_WHOLE_CHECK, type Page, range, Versions, wrong } from './page.js'
import type { Hash } from './store.js'

const PRODUCTS = 30_000
const USERS = 10_000
const SHOWN = 16
const ZIPF_EXPONENT = 0.99
const PAGES_PER_WRITE = 50
const STOCK = 'stock:sale'

/** About 2 kB of JSON. */
const MENU = range(8).map((section) => ({
  title: `Department ${section}`,
  links: range(5).map((link) => ({ text: `Category ${link}`, href: `/shop/${section}/${link}` })),
}))

const sessionOf = (user: number) => `user ${user} `.padEnd(200, '.')

function productOf(id: number, version: number): Hash {
  return {
    id: String(id),
    version: String(version),
    name: `The product numbered ${id}`,
    cents: String(1000 + version),
    brand: `Brand ${id % 100}`,
    image: `/images/products/${id}.webp`,
  }
}

export const shop: Page = {
  description: `a script, then a session, a menu of 2 kB, ${SHOWN} product hashes and a stock counter; 1 page in ${PAGES_PER_WRITE} writes`,
  rules: [{ match: 'menu' }, { match: 'product:*' }, { match: 'stock:*' }],
  glideKb: 7250,
  warmPages: 8000,
  counter: { key: STOCK, changesPerSecond: 200 },

  async stock(client, scale) {
    await client.set('menu', JSON.stringify(MENU))
    await inThousands(range(USERS * scale), (user) => client.set(`session:${user}`, sessionOf(user)))
    await inThousands(range(PRODUCTS * scale), (id) => client.hset(`product:${id}`, productOf(id, 0)))
  },

  open(store, scale) {
    const random = seededRandom(14)
    const drawProduct = zipf(PRODUCTS * scale, ZIPF_EXPONENT, random)
    const versions = new Versions(PRODUCTS * scale)
    const places = range(SHOWN)
    let pages = 0

    return async () => {
      const number = pages++
      const user = Math.floor(random() * USERS * scale)
      const ids = places.map(drawProduct)
      const requests = await store.limitByScript(`limit:${user}`)
      const oldest = ids.map((id) => versions.confirmed(id))
      const [session, menuText, products, stock] = await Promise.all([
        store.get(`session:${user}`),
        store.get('menu'),
        store.hgetallEach(ids.map((id) => `product:${id}`)),
        store.get(STOCK),
      ])
      const menu = JSON.parse(String(menuText))

      checkCounts(requests, stock)
      if (!session?.startsWith(`user ${user} `)) wrong(`session ${user}`, session)
      if (menu?.length !== MENU.length) wrong('the menu', menu)
      let staleReads = 0
      for (const place of places) {
        const id = ids[place] as number
        const product = products[place]
        const version = Number(product?.version)
        if (Number(product?.id) !== id || !versions.wasSent(id, version)) wrong(`product ${id}`, product)
        if (version < (oldest[place] as number)) staleReads++
      }
      if (number % PAGES_PER_WHOLE_CHECK === 0) {
        const expected = products.map(({ id, version }) => productOf(Number(id), Number(version)))
        check([session, menu, products], [sessionOf(user), MENU, expected])
      }

      if (number % PAGES_PER_WRITE === 0) {
        const id = drawProduct()
        await versions.write(id, (version) => store.hset(`product:${id}`, productOf(id, version)))
      }
      return staleReads
    }
  },
}
