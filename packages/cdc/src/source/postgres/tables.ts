import { digest } from '../../base/digest.js'
import { checkMapping, columnsOf, type Mapping, type Shape } from '../../mapping/mapping.js'
import type { Kind } from '../../mapping/spelling.js'
import { type Query, quote } from './sql.js'

/** A table, or one of its partitions or heirs. */
interface Relation {
  oid: number
  sql: string
  kind: string
  isPartition: boolean
  isLogged: boolean
  isOwned: boolean
  /** The columns that the log gives of an old row; null for all. */
  identity: string[] | null
  /** Changes with each TRUNCATE. */
  file: number
  /** The transactions that gave it its parents. */
  attached: string[]
}

export interface MappedTable {
  /** Its name in the config. */
  mapped: string
  shape: Shape
  /** The table itself comes first. */
  relations: Relation[]
  /** Publishing a table that has no replica identity would make the app's own updates fail. */
  isPublishable: boolean
}

const KINDS: Record<string, Kind> = {
  int2: 'integer',
  int4: 'integer',
  int8: 'integer',
  numeric: 'decimal',
  bpchar: 'padded',
  uuid: 'uuid',
  bool: 'boolean',
  date: 'date',
  bytea: 'bytes',
}

// None of these takes a lock on the table, so they answer during a long ALTER TABLE.
const KEY_COLUMNS = `ARRAY(SELECT attname::text FROM pg_attribute
  WHERE attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) ORDER BY attnum)`
const RELATIONS = `
  WITH RECURSIVE family(oid) AS (
    SELECT to_regclass($1)::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid)
  SELECT c.oid, format('%I.%I', nspname, relname) AS sql, relkind AS kind, relispartition AS "isPartition",
    relpersistence = 'p' AS "isLogged", pg_has_role(relowner, 'USAGE') AS "isOwned", relfilenode AS file,
    has_table_privilege(c.oid, 'SELECT') AS "isReadable", row_security_active(c.oid) AS "isFiltered",
    quote_ident(current_user) AS "user",
    ARRAY(SELECT xmin::text FROM pg_inherits WHERE inhrelid = c.oid ORDER BY inhseqno) AS attached,
    CASE WHEN relreplident <> 'f' THEN coalesce((
      SELECT ${KEY_COLUMNS} FROM pg_index WHERE indrelid = c.oid AND indimmediate
        AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END), '{}') END AS identity
  FROM family JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace
  ORDER BY c.oid <> to_regclass($1), c.oid`
const COLUMNS = `
  SELECT attname AS name, format_type(atttypid, atttypmod) AS type, coalesce(base.typname, t.typname) AS base,
    t.typcategory IN ('S', 'E', 'I') AS "isText", attgenerated <> '' AS "isGenerated", a.xmin AS written,
    ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid IN (t.oid, t.typbasetype, t.typelem) ORDER BY oid) AS labels
  FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_type base ON base.oid = t.typbasetype
  WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`
const UNIQUES = `SELECT ${KEY_COLUMNS} AS columns FROM pg_index
  WHERE indrelid = $1 AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL`

type Access = { isReadable: boolean; isFiltered: boolean; user: string }
type Column = { name: string; type: string; base: string; isText: boolean; isGenerated: boolean }

export async function inspectTables(query: Query, mappings: Mapping[]) {
  const tables: MappedTable[] = []
  const problems: string[] = []
  for (const mapping of mappings) {
    const name = mapping.table.split('.').map(quote).join('.')
    const relations = await query<Relation & Access>(RELATIONS, [name])
    const [table] = relations
    if (!table || !'rp'.includes(table.kind)) {
      problems.push(
        table
          ? `${name} is not a table. Map the tables that it reads.`
          : `There is no table ${name}. Create it, or correct its name.`,
      )
      continue
    }
    const { sql, oid, user } = table
    const columns = await query<Column>(COLUMNS, [oid])
    const used = columns.filter((column) => columnsOf(mapping).includes(column.name))
    const shape: Shape = {
      sql,
      columns: new Map(
        columns.map(({ name, type, base, isText }) => [
          name,
          { type, kind: KINDS[base] ?? (isText ? 'text' : undefined) },
        ]),
      ),
      uniques: (await query<{ columns: string[] }>(UNIQUES, [oid])).map((index) => index.columns),
      // The log says nothing of ALTER TABLE or TYPE, nor of a partition that is truncated, attached or dropped.
      version: digest([
        sql,
        columns,
        relations.map((each) => [each.oid, each.isLogged, each !== table && [each.file, each.attached]]),
      ]),
    }
    problems.push(...checkMapping(mapping, shape, quote))
    if (!table.isReadable) problems.push(`${sql} cannot be read. Run: GRANT SELECT ON ${sql} TO ${user};`)
    if (table.isFiltered)
      problems.push(`Row security hides rows of ${sql}. Run: ALTER ROLE ${user} BYPASSRLS;`)
    if (table.isPartition) problems.push(`${sql} is a partition. Map the table that it is part of.`)
    for (const { name, isGenerated } of used) {
      if (isGenerated)
        problems.push(
          `The log omits the generated column ${quote(name)} of ${sql}. Use the columns that it is made from.`,
        )
    }
    for (const { sql, identity, isLogged } of relations) {
      if (!isLogged) problems.push(`${sql} is not logged. Run: ALTER TABLE ${sql} SET LOGGED;`)
      if (identity === null || (identity.length > 0 && used.every(({ name }) => identity.includes(name))))
        continue
      problems.push(
        `The replica identity of ${sql} does not give every mapped column of an old row. ` +
          `Run: ALTER TABLE ${sql} REPLICA IDENTITY FULL;`,
      )
    }
    const isPublishable = relations.every(({ identity, isLogged }) => isLogged && identity?.length !== 0)
    tables.push({ mapped: mapping.table, shape, relations, isPublishable })
  }
  return { tables, problems }
}
