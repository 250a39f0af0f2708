import { digest } from '../../base/digest.js'
import { type Query, quote } from './sql.js'
import type { MappedTable } from './tables.js'

const SERVER = `
  SELECT current_setting('wal_level') AS "walLevel", current_setting('server_version_num')::int AS version,
    current_setting('synchronous_standby_names') AS standbys, pg_is_in_recovery() AS "isStandby",
    quote_ident(current_user) AS "user", has_database_privilege(current_database(), 'CREATE') AS "mayCreate",
    (SELECT system_identifier FROM pg_control_system()) AS system,
    (SELECT rolsuper OR rolreplication FROM pg_roles WHERE rolname = current_user) OR EXISTS (
      SELECT FROM pg_roles WHERE rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE')) AS "mayReplicate",
    current_setting('max_replication_slots')::int AS slots,
    (SELECT count(*)::int FROM pg_replication_slots WHERE slot_name <> $1) AS "takenSlots"`
const PUBLICATION = `
  SELECT p.xmin AS written, puballtables AS "hasAll", pg_has_role(pubowner, 'USAGE') AS "isOwned",
    pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot AS "isComplete",
    ARRAY(SELECT prrelid FROM pg_publication_rel WHERE prpubid = p.oid) AS tables,
    ARRAY(SELECT oid FROM pg_publication_rel WHERE prpubid = p.oid ORDER BY oid) AS entries,
    ARRAY(SELECT prrelid FROM pg_publication_rel r WHERE prpubid = p.oid AND to_jsonb(r) ->> 'prqual' IS NOT NULL) AS filtered
  FROM pg_publication p WHERE pubname = $1`
const OPTIONS = "(publish = 'insert, update, delete, truncate', publish_via_partition_root = true)"

interface Facts {
  walLevel: string
  version: number
  standbys: string
  isStandby: boolean
  user: string
  mayCreate: boolean
  system: string
  mayReplicate: boolean
  slots: number
  takenSlots: number
}

interface Publication {
  written: string
  hasAll: boolean
  isOwned: boolean
  isComplete: boolean
  tables: number[]
  entries: number[]
  /** The tables of which only some rows are published. */
  filtered: number[]
}

/** `setUp` is the SQL that brings the publication up to date, if that is needed and the role may run it. */
export async function inspectServer(query: Query, name: string, tables: MappedTable[]) {
  const [facts] = (await query<Facts>(SERVER, [name])) as [Facts]
  if (facts.version < 130_000)
    return { id: '', log: '', setUp: '', problems: ['This needs PostgreSQL 13 or later.'] }
  const problems: string[] = []
  const restart = (setting: string) => `Run: ALTER SYSTEM SET ${setting}; and restart the server.`
  if (facts.walLevel !== 'logical')
    problems.push(`wal_level is ${facts.walLevel}. ${restart('wal_level = logical')}`)
  if (facts.isStandby) problems.push('The server is a standby. Give the primary as the source.')
  if (!facts.mayReplicate) problems.push(`A privilege is missing. Run: ALTER ROLE ${facts.user} REPLICATION;`)
  if (facts.takenSlots >= facts.slots) {
    problems.push(
      `No replication slot is free. ${restart(`max_replication_slots = ${facts.takenSlots + 4}`)}`,
    )
  }
  if (facts.standbys.includes('*')) {
    problems.push(
      'synchronous_standby_names has a *, so commits could wait for hotkeep-cdc while it waits for them. ' +
        "Name the standbys: ALTER SYSTEM SET synchronous_standby_names = '<names>'; SELECT pg_reload_conf();",
    )
  }

  const [publication] = await query<Publication>(PUBLICATION, [name])
  for (const { oid, sql } of tables.flatMap(({ relations }) => relations)) {
    if (!publication?.filtered.includes(oid)) continue
    const alter = `ALTER PUBLICATION ${quote(name)}`
    problems.push(
      `The publication leaves out rows of ${sql}. Run: ${alter} DROP TABLE ONLY ${sql}; ${alter} ADD TABLE ONLY ${sql};`,
    )
  }
  const missing = tables
    .flatMap(({ relations, isPublishable }) => (isPublishable ? relations : []))
    .filter(
      ({ oid, isPartition }) => !isPartition && !publication?.hasAll && !publication?.tables.includes(oid),
    )
  const list = [...new Set(missing.map(({ sql }) => `ONLY ${sql}`))].join(', ')
  const statements = publication
    ? [
        list && `ALTER PUBLICATION ${quote(name)} ADD TABLE ${list};`,
        !publication.isComplete && `ALTER PUBLICATION ${quote(name)} SET ${OPTIONS};`,
      ]
    : [`CREATE PUBLICATION ${quote(name)}${list && ` FOR TABLE ${list}`} WITH ${OPTIONS};`]
  const setUp = statements.filter(Boolean).join(' ')
  const maySetUp = (publication?.isOwned ?? facts.mayCreate) && missing.every(({ isOwned }) => isOwned)
  if (setUp && !maySetUp)
    problems.push(`The mapped tables are not all published. As their owner, run: ${setUp}`)

  // A slot reads old changes by the publication as it then was, so a changed publication is another log.
  const log = `${facts.system}/${digest([publication?.written, publication?.entries])}`
  return { id: facts.system, log, setUp: maySetUp ? setUp : '', problems }
}
