import pg from 'pg'
import { ROWS } from './worker/plan.js'

/** Makes the source of truth afresh: every row at version 0. */
export async function resetDatabase(url: string): Promise<void> {
  const client = new pg.Client({ connectionString: url })
  await client.connect()
  try {
    await client.query(
      'DROP TABLE IF EXISTS items; CREATE TABLE items (key text PRIMARY KEY, version float8)',
    )
    await client.query('INSERT INTO items SELECT unnest($1::text[]), 0', [ROWS])
  } finally {
    await client.end()
  }
}
