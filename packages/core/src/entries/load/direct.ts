import { addAbortListener } from 'node:events'
import type { Call } from '../call.js'
import type { KeyLookup } from '../key-lookup.js'
import type { Runner } from './runner.js'

/**
 * Loads for one caller, as when the cache is off or the caller is inside a write, and resolves to the encoded
 * values by key. The concurrency limit and the loader's context still apply. Nothing is claimed, stored or
 * shared, so the result cannot be served later.
 */
export async function loadDirectly(
  runner: Runner,
  call: Call,
  lookups: KeyLookup[],
): Promise<Map<string, Buffer>> {
  const batch = runner.newBatch(call, false)
  for (const lookup of new Map(lookups.map((lookup) => [lookup.key, lookup])).values()) batch.add(lookup)
  const removeCaller = batch.addCaller(runner.loads.logicalTime)
  const listener = call.signal && addAbortListener(call.signal, removeCaller)
  try {
    const loaded = await runner.limiter.releaseDuring(runner.run(batch))
    return new Map(loaded.map(({ load, value }) => [load.lookup.key, value.payload]))
  } catch (error) {
    await runner.fail(batch, error)
    throw error
  } finally {
    listener?.[Symbol.dispose]()
  }
}
