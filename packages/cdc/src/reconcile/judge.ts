import type { StoredEntry } from 'hotkeep'
import { namesOneRow } from '../mapping/mapping.js'
import { rowsByKey } from '../source/lookup.js'
import type { Source } from '../source/source.js'
import { compare, type Verdict } from './compare.js'
import { judgeByMembers } from './members.js'
import type { Subject } from './plan.js'

/** Compares entries with the database as it is now. `lookups` is the number of rows asked for. */
export async function judge(
  source: Source,
  subject: Subject,
  entries: StoredEntry[],
): Promise<{ verdicts: [StoredEntry, Verdict][]; lookups: number }> {
  const { shape, target } = subject
  if (!namesOneRow(target.key, shape)) return judgeByMembers(source, subject, entries)
  const read = target.key.reader(shape.columns)
  const readings = entries.map(
    ({ key }) => read(key)?.filter((row) => !Object.values(row).includes(null)) ?? [],
  )
  const wanted = readings.flat()
  const rows = await rowsByKey(source, shape, target.key, wanted)
  const verdicts: [StoredEntry, Verdict][] = []
  for (const [index, entry] of entries.entries()) {
    const isReadable = (readings[index]?.length ?? 0) > 0
    // One row that the user's function throws on must not keep the others from being compared.
    const verdict =
      isReadable && (await compare(entry.value, rows.get(entry.key), target.value).catch(() => {}))
    verdicts.push([entry, verdict || 'unknown'])
  }
  return { verdicts, lookups: wanted.length }
}
