import { checkKey, checkLabel, entryName, tagVersions } from 'hotkeep/protocol'
import { type Batch, fits, type Table } from './batch.js'
import { answered, type Context, mastersOf } from './context.js'

const KEYS_PER_STEP = 1000

/** Resolves once Redis has confirmed all of the batch's invalidations. Each is safe to repeat, at any time. */
export async function invalidate(context: Context, batch: Batch, signal: AbortSignal): Promise<void> {
  const { cache } = context
  // Filters come first, so that a reader who finds the cached null gone is let through to the row.
  await Promise.all(Array.from(batch.blooms, ([name, ids]) => cache.bloom(name).add([...ids])))
  await Promise.all([
    batch.keys.size > 0 && cache.invalidate([...batch.keys]),
    batch.tags.size > 0 && cache.invalidateTags([...batch.tags]),
    deletePlainKeys(context, [...batch.redisKeys]),
  ])
  for (const [table, { mayAdd }] of batch.retired) {
    if (mayAdd) await refeedFilters(context, table, signal)
    await retire(context, table, signal)
  }
}

async function deletePlainKeys({ redis, cache }: Context, keys: string[]): Promise<void> {
  while (keys.length > 0) {
    const step = keys.splice(0, KEYS_PER_STEP)
    await answered(Promise.all(redis.isCluster ? step.map((key) => redis.unlink(key)) : [redis.unlink(step)]))
    // Instances in broadcast mode hear nothing from Redis itself.
    await cache.invalidate(step.filter((key) => fits(checkKey, key)))
  }
}

/** Drops everything that any row of the table can stand behind. */
async function retire(context: Context, { mapping, columns }: Table, signal: AbortSignal): Promise<void> {
  const { cache, settings } = context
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
    for await (const keys of scan(context, versions + tag.prefix, signal)) {
      const tags = keys.map((key) => key.slice(versions.length))
      await cache.invalidateTags(tags.filter((name) => matches(name) && fits(checkLabel, name)))
    }
  }
  for (const template of mapping.redisKeys) {
    // Without the columns' types, the template could fit keys that are none of the table's.
    if (!template.columns.every((column) => columns.has(column))) continue
    const matches = template.matcher(columns)
    for await (const keys of scan(context, template.prefix, signal)) {
      await deletePlainKeys(
        context,
        keys.filter((key) => matches(key)),
      )
    }
  }
}

/** A filter that missed an insert would rule the row out for good, so it is given every id again. */
async function refeedFilters({ cache, source }: Context, { mapping, shape }: Table, signal: AbortSignal) {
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

/** The keys that start with `prefix`, without the client's own prefix, a page at a time. */
async function* scan({ redis, settings }: Context, prefix: string, signal: AbortSignal) {
  const { keyPrefix = '' } = settings
  const pattern = `${(keyPrefix + prefix).replace(/[\\*?[\]]/g, '\\$&')}*`
  for (const node of mastersOf(redis)) {
    let cursor = '0'
    do {
      signal.throwIfAborted()
      const [next, keys] = await answered(node.scan(cursor, 'MATCH', pattern, 'COUNT', KEYS_PER_STEP))
      cursor = next
      if (keys.length > 0) yield keys.map((key) => key.slice(keyPrefix.length))
    } while (cursor !== '0')
  }
}
