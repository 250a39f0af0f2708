import { type FlashSale, withLock } from 'hotkeep/patterns'
import type { Redis } from 'ioredis'
import type { Pool } from 'pg'

/** Turns winners into orders, and unpaid orders back into places. Every step is safe to repeat after a crash. */
export class Orders {
  readonly #redis: Redis
  readonly #sale: FlashSale
  readonly #db: Pool

  constructor(redis: Redis, sale: FlashSale, db: Pool) {
    this.#redis = redis
    this.#sale = sale
    this.#db = db
  }

  /** Resolves when no winner is waiting. */
  async placeAll(): Promise<void> {
    for (;;) {
      const winners = await this.#sale.take({ count: 20, retryAfter: '5s' })
      if (winners.length === 0) return
      for (const { userId, position } of winners) {
        await this.#db.query(
          'INSERT INTO orders (user_id, position) VALUES ($1, $2) ON CONFLICT DO NOTHING',
          [userId, position],
        )
        await this.#sale.ack(userId)
      }
    }
  }

  /** False if the user has no order, or it has lapsed. */
  async pay(user: string): Promise<boolean> {
    const sql = "UPDATE orders SET state = 'paid' WHERE user_id = $1 AND state <> 'lapsed'"
    return (await this.#db.query(sql, [user])).rowCount === 1
  }

  /** The payment deadline: one process at a time sweeps. Resolves to the number of places given back. */
  lapseUnpaid(): Promise<number> {
    return withLock(this.#redis, 'lapse-unpaid', async () => {
      const sql = "UPDATE orders SET state = 'lapsed' WHERE state <> 'paid' RETURNING user_id"
      const { rows } = await this.#db.query<{ user_id: string }>(sql)
      const given = await Promise.all(rows.map((row) => this.#sale.giveBack(row.user_id)))
      return given.filter(Boolean).length
    })
  }
}
