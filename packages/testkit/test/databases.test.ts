import mysql from 'mysql2/promise'
import pg from 'pg'
import { test } from 'vitest'
import { startMariaDb, startPostgres } from '../src/index.js'

async function queryPostgres(url, sql) {
  const client = new pg.Client(url)
  await client.connect()
  return client.query(sql).finally(() => client.end())
}

async function queryMariaDb(url, sql) {
  const connection = await mysql.createConnection(url)
  const [rows] = await connection.query(sql).finally(() => connection.end())
  return rows
}

test.concurrent('PostgreSQL decodes its log and keeps its data', async ({ expect, onTestFinished }) => {
  const server = await startPostgres({ settings: { max_wal_senders: 7 } })
  onTestFinished(() => server.stop())
  await queryPostgres(server.url, "SELECT pg_create_logical_replication_slot('slot', 'pgoutput')")
  await queryPostgres(server.url, "CREATE TABLE t AS SELECT '热' AS v")

  await server.kill()
  await expect(queryPostgres(server.url, 'SELECT 1')).rejects.toThrow('ECONNREFUSED')
  await server.restart()
  const { rows } = await queryPostgres(server.url, "SELECT v, current_setting('max_wal_senders') AS n FROM t")
  expect(rows).toEqual([{ v: '热', n: '7' }])
})

test.concurrent('MariaDB logs full rows and keeps its data', async ({ expect, onTestFinished }) => {
  const server = await startMariaDb({ args: ['--server-id=7'] })
  onTestFinished(() => server.stop())
  await queryMariaDb(server.url, "CREATE TABLE t AS SELECT '热' AS v")

  await server.restart()
  const settings = "concat_ws(' ', @@server_id, @@binlog_format, @@binlog_row_image, @@binlog_row_metadata)"
  expect(await queryMariaDb(server.url, `SELECT v, ${settings} AS settings FROM t`)).toEqual([
    { v: '热', settings: '7 ROW FULL FULL' },
  ])
  expect(await queryMariaDb(server.url, 'SHOW BINARY LOGS')).toHaveLength(2)
})
