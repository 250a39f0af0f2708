import mysql from 'mysql2'
import { codeOf, isDenied, type Query } from './sql.js'

export interface Server {
  isMariaDb: boolean
  /** Its log holds the ids of another server's threads. */
  isReplica: boolean
  /** Names this server's binlog. */
  log: string
  /** Binlog files are this, a dot and a number. */
  baseName: string
  /** The database in the URL. */
  schema: string
  /** The account, quoted for GRANT. */
  account: string
  /** Whether the binlog takes changes to a database. */
  logs(schema: string): boolean
  problems: string[]
}

const REQUIRED = {
  binlog_format: 'ROW',
  binlog_row_image: 'FULL',
  // Each event then names its own columns, so none is misread across an ALTER TABLE.
  binlog_row_metadata: 'FULL',
  binlog_row_value_options: '',
  binlog_transaction_compression: 'OFF',
}
const OTHERS = ['version', 'log_bin', 'server_id', 'server_uuid', 'read_only', 'log_slave_updates']
const PARSE_ERROR = 1064

export async function variables(
  query: Query,
  kind: string,
  names: string[],
): Promise<Record<string, string>> {
  const rows = await query<{ Variable_name: string; Value: string }>(
    `SHOW ${kind} WHERE Variable_name IN (?)`,
    [names],
  )
  return Object.fromEntries(rows.map((row) => [row.Variable_name.toLowerCase(), row.Value]))
}

export async function logEnd(query: Query) {
  type Status = { File: string; Position: number; Binlog_Do_DB: string; Binlog_Ignore_DB: string }
  const [status] = await query<Status>('SHOW MASTER STATUS').catch((error: unknown) => {
    if (codeOf(error) !== PARSE_ERROR) throw error
    // Its name since MySQL 8.4.
    return query<Status>('SHOW BINARY LOG STATUS')
  })
  if (!status) throw new Error('the binlog is off')
  const names = (list: string) => list.split(',').filter(Boolean)
  const place: [string, number] = [status.File, status.Position]
  return { place, only: names(status.Binlog_Do_DB), ignored: names(status.Binlog_Ignore_DB) }
}

export async function inspectServer(query: Query): Promise<Server> {
  const settings = await variables(query, 'GLOBAL VARIABLES', [...Object.keys(REQUIRED), ...OTHERS])
  const [me] = await query<{ user: string; db: string }>('SELECT CURRENT_USER() AS user, DATABASE() AS db')
  const account = (me?.user ?? '')
    .split(/@(?!.*@)/)
    .map((part) => mysql.escape(part))
    .join('@')
  const isMariaDb = /mariadb/i.test(settings.version ?? '')
  const isReplica = settings.read_only !== 'OFF'
  const problems: string[] = []

  if (settings.binlog_row_metadata === undefined)
    problems.push('This needs MySQL 8.0 or MariaDB 10.5, or later.')
  for (const [name, wanted] of Object.entries(REQUIRED)) {
    if ((settings[name] ?? wanted) === wanted) continue
    const fix = isMariaDb
      ? `SET GLOBAL ${name} = '${wanted}'; and put it in my.cnf too`
      : `SET PERSIST ${name} = '${wanted}';`
    problems.push(`${name} is ${settings[name]}. Run: ${fix}`)
  }
  const restart = (line: string) => `Put "${line}" under [mysqld] in my.cnf, and restart the server.`
  if (isReplica && settings.log_slave_updates === 'OFF') {
    problems.push(
      `The server is read-only and does not log what it replicates. ${restart('log-slave-updates')}`,
    )
  }

  let end: Awaited<ReturnType<typeof logEnd>> | undefined
  const missing: string[] = []
  if (settings.log_bin !== 'ON') problems.push(`The binlog is off. ${restart('log-bin')}`)
  else {
    end = await logEnd(query).catch((error: unknown) => {
      if (!isDenied(error)) throw error
      return void missing.push('REPLICATION CLIENT')
    })
  }
  // This takes in the privileges of the account's active roles. MariaDB's lines also hold a password's hash.
  const grants = (await query<object>('SHOW GRANTS')).map(
    (row) => /^GRANT (.*?) ON \*\.\* /.exec(`${Object.values(row)}`)?.[1],
  )
  for (const privilege of isMariaDb ? ['REPLICATION SLAVE'] : ['REPLICATION SLAVE', 'PROCESS']) {
    if (!grants.some((line) => line === 'ALL PRIVILEGES' || line?.split(/, ?/).includes(privilege)))
      missing.push(privilege)
  }
  if (missing.length > 0)
    problems.push(`A privilege is missing. Run: GRANT ${missing.join(', ')} ON *.* TO ${account};`)

  const baseName = end?.place[0].replace(/\.\d+$/, '') ?? ''
  return {
    isMariaDb,
    isReplica,
    log: `${settings.server_uuid ?? settings.server_id}/${baseName}`,
    baseName,
    schema: me?.db ?? '',
    account,
    logs: (schema) =>
      !end || (end.only.length > 0 ? end.only.includes(schema) : !end.ignored.includes(schema)),
    problems,
  }
}
