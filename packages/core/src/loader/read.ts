import { heldEntry } from './held.js'
import type { Job } from './job.js'
import { checkKey } from './keys.js'
import type { Parts } from './parts.js'
import { Resolution } from './resolve.js'

const first = (values: unknown[]) => values[0]

/** One key that the local tier did not have. */
export function readMissed(parts: Parts, key: string, job: Job): Promise<unknown> {
  parts.checkOpen()
  const resolution = new Resolution(parts, job, [undefined])
  resolution.ask(checkKey(key), 0)
  return resolution.run().then(first)
}

/** The keys' values in order, from whichever tier has them. */
export function readMany(parts: Parts, keys: readonly unknown[], job: Job): unknown[] | Promise<unknown[]> {
  parts.checkOpen()
  job.signal?.throwIfAborted()
  const values = new Array<unknown>(keys.length)
  const now = parts.clock.now()
  let resolution: Resolution | undefined
  for (let place = 0; place < keys.length; place++) {
    const key = keys[place] as string
    const held = job.preloads ? undefined : heldEntry(parts.tier, key, job.versionsOf, key, now)
    values[place] = held?.take(job.settings.frozen)
    if (held) continue
    resolution ??= new Resolution(parts, job, values)
    resolution.ask(checkKey(key), place)
  }
  return resolution?.run() ?? values
}
