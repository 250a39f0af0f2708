import { heldEntry } from './held.js'
import type { Job } from './job.js'
import { checkKey } from './keys.js'
import type { Parts } from './parts.js'
import { Ask, Resolution } from './resolve.js'

/** One key that the local tier did not have. */
export function readMissed(parts: Parts, key: string, job: Job): Promise<unknown> {
  parts.checkOpen()
  return new Resolution(parts, job).run([new Ask(parts, checkKey(key), job.versionsOf(key), 0)])
}

/** The keys' values in order, from whichever tier has them. */
export function readMany(parts: Parts, keys: readonly unknown[], job: Job): unknown[] | Promise<unknown[]> {
  parts.checkOpen()
  job.signal?.throwIfAborted()
  const values = new Array<unknown>(keys.length)
  const now = parts.clock.now()
  let asks: Ask[] | undefined
  for (let place = 0; place < keys.length; place++) {
    const key = keys[place] as string
    const held = job.preloads ? undefined : heldEntry(parts.tier, key, job.versionsOf, key, now)
    values[place] = held?.take(job.settings.frozen)
    if (held) continue
    asks ??= []
    asks.push(new Ask(parts, checkKey(key), job.versionsOf(key), place))
  }
  return asks ? (new Resolution(parts, job, values).run(asks) as Promise<unknown[]>) : values
}
