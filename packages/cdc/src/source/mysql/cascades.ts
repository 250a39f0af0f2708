import { isDeepStrictEqual } from 'node:util'
import type { Row } from '../../mapping/spelling.js'
import type { Feed } from '../source.js'

export interface TableName {
  schema: string
  name: string
}

/** InnoDB carries out foreign key actions below the binlog, so only the parent's change is logged. */
export interface Cascade {
  parent: TableName
  /** The parent's columns that are referred to. */
  referenced: string[]
  onDelete: boolean
  onUpdate: boolean
  /** The mapped table's columns that hold those values, if they alone spell its keys. */
  columns: string[] | undefined
}

const NAME = '`(?:[^`]|``)+`'
const NAMES = `\\(((?:${NAME}(?:, ?)?)+)\\)`
const FOREIGN_KEY = new RegExp(
  `^ *CONSTRAINT ${NAME} FOREIGN KEY ${NAMES} REFERENCES (${NAME}(?:\\.${NAME})?) ${NAMES}(.*)$`,
  'gm',
)

function namesIn(list = ''): string[] {
  return Array.from(list.matchAll(new RegExp(NAME, 'g')), ([name]) => name.slice(1, -1).replaceAll('``', '`'))
}

/** Every foreign key through which a change can reach the table, directly or down a chain. */
export async function cascadesInto(
  table: TableName,
  definition: string,
  mappedColumns: string[],
  define: (table: TableName) => Promise<string | undefined>,
): Promise<Cascade[]> {
  const cascades: Cascade[] = []
  const seen = new Set<string>()
  // `deleted` and `updated` say which changes to `child` matter further down.
  const climb = async (
    child: TableName,
    text: string,
    isDirect: boolean,
    deleted: boolean,
    updated: string[] | true,
  ) => {
    for (const [, own, target, theirs, actions = ''] of text.matchAll(FOREIGN_KEY)) {
      const [name = '', schema = child.schema] = namesIn(target).reverse()
      const columns = namesIn(own)
      const movesMatter = updated === true || columns.some((column) => updated.includes(column))
      const onDelete =
        (deleted && actions.includes('ON DELETE CASCADE')) ||
        (movesMatter && actions.includes('ON DELETE SET'))
      const onUpdate = movesMatter && /ON UPDATE (CASCADE|SET)/.test(actions)
      if (!onDelete && !onUpdate) continue
      const isExact = isDirect && mappedColumns.every((column) => columns.includes(column))
      const parent = { schema, name }
      const cascade = {
        parent,
        referenced: namesIn(theirs),
        onDelete,
        onUpdate,
        columns: isExact ? columns : undefined,
      }
      if (seen.size === seen.add(JSON.stringify([cascade, isDirect])).size) continue
      cascades.push(cascade)
      await climb(parent, (await define(parent)) ?? '', false, onDelete, onUpdate ? cascade.referenced : [])
    }
  }
  await climb(table, definition, true, true, true)
  return cascades
}

/** Feeds what a delete or an update of a parent's row may have done to the mapped table. */
export function feedCascade(
  feed: Pick<Feed, 'change' | 'retire'>,
  table: string,
  cascade: Cascade,
  before: Row,
  after?: Row,
): void {
  const { parent, referenced, columns, onDelete, onUpdate } = cascade
  const isMoved = (column: string) =>
    after?.[column] !== undefined && !isDeepStrictEqual(before[column], after[column])
  if (!(after ? onUpdate && referenced.some(isMoved) : onDelete)) return
  // Under most collations a child's text need not be spelt as its parent's.
  const mayDiffer = referenced.some(
    (column) => typeof before[column] === 'string' && !/^-?\d+$/.test(before[column]),
  )
  if (!columns || mayDiffer) {
    feed.retire(table, `a foreign key may have cascaded from ${parent.name}`, after !== undefined)
    return
  }
  const childOf = (row?: Row) =>
    Object.fromEntries(
      columns.map((column, index) => [column, row ? row[referenced[index] as string] : null]),
    )
  feed.change(table, childOf(before), after && childOf(after))
  // The action may be SET NULL.
  feed.change(table, childOf(), undefined)
}
