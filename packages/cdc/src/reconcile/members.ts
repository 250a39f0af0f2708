import type { StoredEntry } from 'hotkeep'
import type { Shape } from '../mapping/mapping.js'
import { type Row, unspell } from '../mapping/spelling.js'
import { Template } from '../mapping/template.js'
import { rowsByKey } from '../source/lookup.js'
import type { Source } from '../source/source.js'
import { columnFinder, compare, isRecord, type Verdict } from './compare.js'
import type { Subject } from './plan.js'

/** A row that an entry holds, with the unique index that finds it. */
interface Member {
  record: Row
  index: Template
  id: string
  values: Row
}

/** The kinds whose cached values are spelt as the database's, whatever the driver and the codec. */
const ID_KINDS: unknown[] = ['integer', 'text', 'padded', 'uuid']

/** The shortest comes first: a row whose other columns have changed is still found by it. */
function indexesOf({ uniques, columns }: Shape): Template[] {
  return uniques
    .filter((unique) =>
      unique.every((name) => ID_KINDS.includes(columns.get(name)?.kind) && /^[\w$]+$/.test(name)),
    )
    .sort((a, b) => a.length - b.length)
    .map((unique) => new Template(unique.map((name) => `{${name}}`).join('\0')))
}

/**
 * The value itself, or the items of a list, where they are surely rows of this table: a record of
 * another table may have an `id` too. So its fields must spell the entry's key or, if that has no
 * columns, be nothing but columns.
 */
function memberFinder({ shape, target: { key } }: Subject): (entry: StoredEntry) => Member[] {
  const columnOf = columnFinder([...shape.columns.keys()])
  const indexes = indexesOf(shape).map((index) => ({ index, matches: index.matcher(shape.columns) }))
  const isExact = (value: unknown) =>
    typeof value === 'string' || typeof value === 'bigint' || Number.isSafeInteger(value)
  return (entry) =>
    [entry.value]
      .flat()
      .filter(isRecord)
      .flatMap((record) => {
        const fields = Object.entries(record).map(([field, value]) => [columnOf(field), value] as const)
        const row: Row = Object.fromEntries(fields.filter(([column]) => column !== undefined))
        const isOurs =
          key.columns.length > 0
            ? key.render(row, shape.columns) === entry.key
            : fields.every(([column]) => column !== undefined)
        const { index, matches } =
          indexes.find(({ index }) => index.columns.every((name) => isExact(row[name]))) ?? {}
        if (!isOurs || !index) return []
        const id = index.render(row, shape.columns)
        if (!matches?.(id) || index.columns.some((name) => row[name] === 'null')) return []
        const parameter = (name: string) => [name, unspell(`${row[name]}`, shape.columns.get(name)?.kind)]
        return [{ record, index, id, values: Object.fromEntries(index.columns.map(parameter)) }]
      })
}

/**
 * A key such as `orders-of:{user_id}` names no one row, but the rows that its entry holds name
 * themselves. Only the app knows which rows a list should have, so one that is missing goes unseen.
 */
export async function judgeByMembers(source: Source, subject: Subject, entries: StoredEntry[]) {
  const members = entries.map(memberFinder(subject))
  const all = members.flat()
  const rows = new Map<Template, Map<string, Row>>()
  for (const index of new Set(all.map((member) => member.index))) {
    const wanted = all.filter((member) => member.index === index).map(({ values }) => values)
    rows.set(index, await rowsByKey(source, subject.shape, index, wanted))
  }
  const verdicts: [StoredEntry, Verdict][] = []
  for (const [at, entry] of entries.entries()) {
    let verdict: Verdict = 'unknown'
    for (const { record, index, id } of members[at] ?? []) {
      verdict = await compare(record, rows.get(index)?.get(id), undefined)
      if (typeof verdict === 'object') break
    }
    verdicts.push([entry, verdict])
  }
  return { verdicts, lookups: all.length }
}
