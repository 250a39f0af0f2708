import { checkKey, checkLabel, entryName, tagVersions } from 'hotkeep/protocol'
import type { Context } from '../context/context.js'
import { KEYS_PER_STEP, scanPages } from '../context/redis.js'
import { fits } from './fits.js'
import { deletePlainKeys } from './plain-keys.js'
import type { Table } from './table.js'

/** Drops everything that any row of the table can stand behind. */
export async function retire(
  context: Context,
  { mapping, columns }: Table,
  signal: AbortSignal,
): Promise<void> {
  const { cache, redis, settings } = context
  const scan = (prefix: string) => scanPages(redis, prefix, signal)
  const prefixes = new Set<string>()
  for (const { key, family } of mapping.targets) {
    if (family) await cache.family(family.name).retire()
    else if (key.fields.length > 0) prefixes.add(key.prefix)
    else await cache.invalidate(key.prefix)
  }
  for (const prefix of prefixes) {
    signal.throwIfAborted()
    if (![...prefixes].some((other) => other !== prefix && prefix.startsWith(other)))
      await cache.invalidatePrefix(prefix)
  }

  // An entry is valid only while each of its tags has a version key, so those keys list the tags in use.
  const versions = entryName(settings.app, tagVersions('x').join().slice(0, -1))
  for (const tag of mapping.tags) {
    const matches = tag.matcher(columns)
    for await (const keys of scan(versions + tag.prefix)) {
      const tags = keys.map((key) => key.slice(versions.length))
      await cache.invalidateTags(tags.filter((name) => matches(name) && fits(checkLabel, name)))
    }
  }
  for (const template of mapping.redisKeys) {
    // Without the columns' types, the template could fit keys that are none of the table's.
    if (!template.columns.every((column) => columns.has(column))) continue
    const matches = template.matcher(columns)
    for await (const keys of scan(template.prefix)) {
      await deletePlainKeys(
        context,
        keys.filter((key) => matches(key)),
      )
    }
  }
}

/** A filter that missed an insert would rule the row out for good, so it is given every id again. */
export async function refeedFilters(
  { cache, source }: Context,
  { mapping, shape }: Table,
  signal: AbortSignal,
) {
  for (const { name, id } of mapping.blooms) {
    if (!shape || id.columns.length === 0 || !id.columns.every((column) => shape.columns.has(column)))
      continue
    const ids: string[] = []
    const add = () => cache.bloom(name).add(ids.splice(0).filter((text) => fits(checkKey, text)))
    for await (const row of source.scan(shape, id.columns)) {
      signal.throwIfAborted()
      if (ids.push(id.render(row, shape.columns)) === KEYS_PER_STEP) await add()
    }
    await add()
  }
}
