import { type Mapping, namesOneRow, type Shape, type Target } from '../mapping/mapping.js'
import type { Template } from '../mapping/template.js'

/** The entries of one template, and the table to compare them with. */
export interface Subject {
  table: string
  shape: Shape
  target: Target
  /** Whether a key is one of the template's. */
  owns(key: string): boolean
}

const fixedLength = ({ prefix, fields }: Template) =>
  fields.reduce((sum, { after }) => sum + after.length, prefix.length)

/** Of several tables behind one key, the first of the highest rank is the one that it is compared with. */
function rankOf({ key, value }: Target, shape: Shape): number {
  return value ? 2 : Number(namesOneRow(key, shape))
}

/** What a pass compares, and the templates that it cannot. */
export function plan(mappings: Mapping[], shapes: ReadonlyMap<string, Shape>) {
  const subjects = new Map<string, Subject>()
  const skipped: string[] = []
  const keys = mappings.flatMap(({ targets }) => targets.map(({ key }) => key))
  for (const { table, targets, tags, redisKeys, blooms } of mappings) {
    const shape = shapes.get(table)
    for (const target of targets) {
      const { key } = target
      const rival = subjects.get(key.outline)
      if (!shape) skipped.push(`${table}: key ${key.text}`)
      if (!shape || (rival && rankOf(rival.target, rival.shape) >= rankOf(target, shape))) continue
      const matches = key.matcher(shape.columns)
      // `user:{name}` also fits the keys of `user:{name}:orders`, which are not its own.
      const narrower = keys
        .filter((other) => fixedLength(other) > fixedLength(key))
        .map((other) => other.matcher(new Map()))
      const owns = (text: string) => matches(text) && !narrower.some((other) => other(text))
      subjects.set(key.outline, { table, shape, target, owns })
    }
    skipped.push(
      ...tags.map(({ text }) => `${table}: tag ${text}`),
      ...redisKeys.map(({ text }) => `${table}: plain key ${text}`),
      ...blooms.map(({ name }) => `${table}: filter ${name}`),
    )
  }
  return { subjects: [...subjects.values()], skipped }
}
