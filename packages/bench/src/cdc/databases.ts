import { type DatabaseServer, startMariaDb, startPostgres } from '@hotkeep/testkit'
import mysql from 'mysql2/promise'
import pg from 'pg'
import type { Bench } from '../harness/suite.js'

export interface Database {
  server: DatabaseServer
  query(sql: string): Promise<unknown>
  close(): Promise<void>
}

export const DATABASE_NAMES = ['MariaDB', 'PostgreSQL'] as const

export type DatabaseName = (typeof DATABASE_NAMES)[number]

const STARTERS: Record<DatabaseName, () => Promise<Database>> = {
  async MariaDB() {
    const server = await startMariaDb()
    const connection = await mysql.createConnection(server.url)
    return { server, query: (sql) => connection.query(sql), close: () => connection.end() }
  },
  async PostgreSQL() {
    const server = await startPostgres()
    const client = new pg.Client(server.url)
    await client.connect()
    return { server, query: (sql) => client.query(sql), close: () => client.end() }
  },
}

/** A server with an empty table of products, stopped when the suite ends. */
export async function startDatabase(bench: Bench, name: DatabaseName): Promise<Database> {
  const database = await STARTERS[name]()
  bench.defer(() => database.close().finally(() => database.server.stop()))
  await database.query('CREATE TABLE products (id bigint PRIMARY KEY, name varchar(100), price int)')
  return database
}
