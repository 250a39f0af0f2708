import { type DatabaseServer, startMariaDb, startPostgres } from '@hotkeep/testkit'
import mysql from 'mysql2/promise'
import pg from 'pg'

export interface Database {
  server: DatabaseServer
  query(sql: string): Promise<unknown>
  close(): Promise<void>
}

export const DATABASES: Record<string, () => Promise<Database>> = {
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
