import { withDeadline } from 'hotkeep/protocol'
import pg from 'pg'
import { digest } from '../../base/digest.js'
import type { Settings } from '../../config/schema.js'
import type { Shape } from '../../mapping/mapping.js'
import type { Row } from '../../mapping/spelling.js'
import { type Catalog, QUERY_TIMEOUT_MS, type Source } from '../source.js'
import { inspectServer } from './server.js'
import { Slot } from './slot.js'
import { parseLsn, type Query, quote } from './sql.js'
import { WalStream } from './stream.js'
import { inspectTables } from './tables.js'

const ROWS_PER_FETCH = 2000

/** Names the slot and the publication. A slot's name has at most 63 of `a-z`, `0-9` and `_`. */
export function slotName({ app, name }: Pick<Settings, 'app' | 'name'>): string {
  const plain = `hotkeep_${app}_${name}`
  if (/^hotkeep_[a-z0-9]+_[a-z0-9_]+$/.test(plain) && !app.includes('_') && plain.length <= 63) return plain
  return `${plain.toLowerCase().replace(/\W/g, '_').slice(0, 54)}_${digest([app, name]).slice(0, 8)}`
}

export class PostgresSource implements Source {
  readonly #settings: Settings
  readonly #login: pg.ClientConfig
  readonly #pool: pg.Pool

  constructor(settings: Settings) {
    this.#settings = settings
    this.#login = {
      connectionString: settings.source,
      application_name: 'hotkeep-cdc',
      // The log's values are text, spelt by the reading session's settings.
      options: '-c DateStyle=ISO -c bytea_output=hex',
      connectionTimeoutMillis: QUERY_TIMEOUT_MS,
      keepAlive: true,
    }
    this.#pool = new pg.Pool({ ...this.#login, max: 8, query_timeout: QUERY_TIMEOUT_MS })
    // A broken connection leaves the pool, and the query that needed it reports the cause.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
  }

  readonly #query: Query = async (sql, values) => (await this.#pool.query(sql, values)).rows

  async inspect(prepare = false): Promise<Catalog> {
    const query = this.#query
    const name = slotName(this.#settings)
    const { tables, problems } = await inspectTables(query, this.#settings.mappings)
    const server = await inspectServer(query, name, tables)
    if (prepare && server.setUp) {
      await query(server.setUp)
      return this.inspect()
    }
    const slot = new Slot(query, this.#login, name, server.log)
    return {
      server: server.id,
      shapes: new Map(tables.map(({ mapped, shape }) => [mapped, shape])),
      problems: [...server.problems, ...problems],
      notes: [
        `The replication slot ${name} keeps WAL on the server for as long as hotkeep-cdc is stopped. ` +
          `To stop for good, run: SELECT pg_drop_replication_slot('${name}'); DROP PUBLICATION ${name};`,
      ],
      version: digest([server.log, server.setUp, tables.map(({ shape }) => shape.version)]),
      verify: (mark) => slot.verify(mark),
      freshMark: (signal) => slot.create(signal),
      follow: (mark, feed) => new WalStream(this.#login, { name, query, tables, mark, feed }),
    }
  }

  async head(): Promise<bigint> {
    const [row] = await this.#query<{ lsn: string }>('SELECT pg_current_wal_flush_lsn() AS lsn')
    return parseLsn(row?.lsn)
  }

  find({ sql }: Shape, columns: readonly string[], values: unknown[][]): Promise<Row[]> {
    const tuples = values.map(
      (_, row) => `(${columns.map((_, index) => `$${row * columns.length + index + 1}`)})`,
    )
    return this.#query(`SELECT * FROM ${sql} WHERE (${columns.map(quote)}) IN (${tuples})`, values.flat())
  }

  isMisfit(error: unknown): boolean {
    return error instanceof pg.DatabaseError && error.code?.startsWith('22') === true
  }

  async *scan({ sql }: Shape, columns: readonly string[]): AsyncIterable<Row> {
    const client = await this.#pool.connect()
    try {
      await client.query(`BEGIN; DECLARE ids NO SCROLL CURSOR FOR SELECT ${columns.map(quote)} FROM ${sql}`)
      for (let count = ROWS_PER_FETCH; count === ROWS_PER_FETCH; ) {
        const { rows } = await client.query(`FETCH ${ROWS_PER_FETCH} FROM ids`)
        count = rows.length
        yield* rows
      }
    } finally {
      client.release(true)
    }
  }

  close(): Promise<void> {
    return withDeadline(this.#pool.end(), 1000, 'Closing').catch(() => {})
  }
}
