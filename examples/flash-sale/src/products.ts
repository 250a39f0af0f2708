import type { HotCache } from 'hotkeep'
import type { Pool } from 'pg'

export const PRODUCTS = 200
const TTL = { ttl: '10m' }

export interface Product {
  id: number
  name: string
  cents: number
}

export const productKey = (id: number) => `product:${id}`

/** The catalogue: PostgreSQL behind the cache. */
export class Products {
  /** Rows that this process has read from the database. */
  rowsRead = 0
  readonly #cache: HotCache
  readonly #db: Pool

  constructor(cache: HotCache, db: Pool) {
    this.#cache = cache
    this.#db = db
  }

  get(id: number): Promise<Product | null> {
    return this.#cache.getOrLoad(productKey(id), async () => (await this.#read([id]))[0] ?? null, TTL)
  }

  /** Every process calls this as it starts, and each product is still read only once. */
  async warm(): Promise<void> {
    const keys = Array.from({ length: PRODUCTS }, (_, index) => productKey(index + 1))
    const load = async (missing: readonly string[]) => {
      const rows = await this.#read(missing.map((key) => Number(key.split(':')[1])))
      return new Map(rows.map((row) => [productKey(row.id), row]))
    }
    await this.#cache.warm(keys, load, TTL)
  }

  async setPrice(id: number, cents: number): Promise<void> {
    const write = () => this.#db.query('UPDATE products SET cents = $2 WHERE id = $1', [id, cents])
    await this.#cache.invalidateAfter(productKey(id), write)
  }

  async #read(ids: number[]): Promise<Product[]> {
    const { rows } = await this.#db.query<Product>(
      'SELECT id, name, cents FROM products WHERE id = ANY($1)',
      [ids],
    )
    this.rowsRead += rows.length
    return rows
  }
}
