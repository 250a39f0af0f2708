import type { Context } from '../context/context.js'
import type { Batch } from './batch.js'
import { deletePlainKeys } from './plain-keys.js'
import { refeedFilters, retire } from './retire.js'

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
