import { checkFunction } from '../base/check.js'
import { type HeldEntry, heldEntry } from './held.js'
import { CallJob, type Job, noVersions } from './job.js'
import { checkKey } from './keys.js'
import type { Loader, LoadOptions } from './options.js'
import type { Parts } from './parts.js'
import { Ask, Resolution } from './resolve.js'

/** One key, whose copy is `held` if it has one. */
export function readOne(
  parts: Parts,
  key: string,
  held: HeldEntry | undefined,
  loader: Loader<unknown>,
  options: LoadOptions,
): Promise<unknown> {
  checkFunction(loader, 'loader')
  const job = new CallJob(options, async (_keys, context) => [await loader(context)])
  job.signal?.throwIfAborted()
  if (held?.follows(job.versionsOf(key))) {
    held.checkedTtl = options.ttl
    return held.answer(job.settings.frozen)
  }
  parts.checkOpen()
  return new Resolution(parts, job).run([new Ask(parts, checkKey(key), job.versionsOf(key), 0)])
}

/** The keys' values in order, from whichever tier has them. */
export function readMany(parts: Parts, keys: readonly unknown[], job: Job): unknown[] | Promise<unknown[]> {
  parts.checkOpen()
  job.signal?.throwIfAborted()
  const { tier, clock } = parts
  const { preloads, versionsOf, settings } = job
  const values = new Array<unknown>(keys.length)
  const now = clock.now()
  let asks: Ask[] | undefined
  for (let place = 0; place < keys.length; place++) {
    const key = keys[place] as string
    const held = preloads ? undefined : heldEntry(tier, key, now)
    if (held !== undefined && (versionsOf === noVersions || held.follows(versionsOf(key)))) {
      values[place] = held.take(settings.frozen)
    } else {
      values[place] = undefined
      asks ??= []
      asks.push(new Ask(parts, checkKey(key), versionsOf(key), place))
    }
  }
  return asks ? (new Resolution(parts, job, values).run(asks) as Promise<unknown[]>) : values
}
