import type { Shape } from '../mapping/mapping.js'
import type { Row } from '../mapping/spelling.js'
import type { Template } from '../mapping/template.js'
import type { Source } from './source.js'

const ROWS_PER_QUERY = 500

/**
 * The rows that now have the wanted values, by the key that each spells. A collation may match more
 * than was asked for; such a row spells another key, so it is never taken for the wanted one.
 */
export async function rowsByKey(
  source: Source,
  shape: Shape,
  key: Template,
  wanted: Row[],
): Promise<Map<string, Row>> {
  const rows = new Map<string, Row>()
  const find = async (values: unknown[][]): Promise<void> => {
    try {
      for (const row of await source.find(shape, key.columns, values))
        rows.set(key.render(row, shape.columns), row)
    } catch (error) {
      if (!source.isMisfit(error)) throw error
      // No row has a value that its column cannot hold, but one such value fails the whole query.
      if (values.length === 1) return
      await find(values.slice(0, values.length >> 1))
      await find(values.slice(values.length >> 1))
    }
  }
  const values = wanted.map((row) => key.columns.map((column) => row[column]))
  while (values.length > 0) await find(values.splice(0, ROWS_PER_QUERY))
  return rows
}
