import { checkFunction } from '../base/check.js'
import { type HeldEntry, heldEntry } from './held.js'
import { CallJob, type Job, noVersions } from './job.js'
import { checkKey } from './keys.js'
import type { Loader, LoadOptions } from './options.js'
import type { Parts } from './parts.js'
import { Ask, Resolution, unlessAborted } from './resolve.js'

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
  const versions = job.versionsOf(checkKey(key))
  const ask = () => new Resolution(parts, job).run([new Ask(parts, key, versions, 0)])
  const { fence } = parts.tier
  const awaited = parts.copies.awaited(key)
  if (awaited === undefined) return ask()
  return after(awaited, job, () => {
    const arrived = heldEntry(parts.tier, key, undefined, fence)
    return arrived?.follows(versions) ? arrived.take(job.settings.frozen) : ask()
  })
}

/** The keys' values in order, from whichever tier has them. */
export function readMany(parts: Parts, keys: readonly unknown[], job: Job): unknown[] | Promise<unknown[]> {
  parts.checkOpen()
  job.signal?.throwIfAborted()
  const { tier, clock, copies } = parts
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
  if (asks === undefined) return values
  const resolve = (rest: Ask[]) => new Resolution(parts, job, values).run(rest) as Promise<unknown[]>
  const awaited = preloads ? [] : asks.flatMap(({ key }) => copies.awaited(key) ?? [])
  if (awaited.length === 0) return resolve(asks)
  const { fence } = tier
  return after(Promise.all(awaited), job, () => {
    const rest = asks.filter(({ key, versions, place }) => {
      const arrived = heldEntry(tier, key, undefined, fence)
      if (!arrived?.follows(versions)) return true
      values[place] = arrived.take(settings.frozen)
      return false
    })
    return rest.length > 0 ? resolve(rest) : values
  })
}

function after<Result>(
  awaited: Promise<unknown>,
  { signal }: Job,
  next: () => Result | Promise<Result>,
): Promise<Result> {
  return (signal ? unlessAborted(awaited, signal) : awaited).then(next)
}
