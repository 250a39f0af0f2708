import { withDeadline } from '../base/deadline.js'
import type { Argument } from '../base/script.js'
import { At, Envelope } from '../codec/envelope.js'
import type { Reading } from '../driver/reads.js'
import type { EntryFill } from './copies.js'
import { type HeldEntry, hasStampsFor } from './held.js'
import type { Parts } from './parts.js'

const UNTRUSTED = new Error('an invalidation of the key has not been confirmed')

/** What Redis showed for one key, at some moment after the look began. */
export class Look {
  readonly key: string
  readonly name: string
  /** The ids of the versions that the caller's entry depends on. */
  readonly versions: readonly string[]
  /** A value or a claim that no invalidation has touched. The value may have expired. */
  entry: Envelope | undefined = undefined
  /** Why Redis's answer is missing or cannot be trusted. */
  failure: Error | undefined = undefined
  bytes: Buffer | undefined = undefined
  /** Where its reading is among those that it shares a read with. */
  at = 0
  /** Set if the read may become a copy, which then ends when a refresh at this age is due. */
  refreshMs: number | undefined = undefined
  fill: EntryFill | undefined = undefined
  /** The value, if that read has decoded it. */
  held: HeldEntry | undefined = undefined

  constructor(parts: Parts, key: string, versions: readonly string[]) {
    this.key = key
    this.name = parts.prefix + key
    this.versions = versions
  }

  /** The id that a claim may replace or refresh. A live claim is not for the taking. */
  get seen(): Argument {
    return this.bytes && this.entry?.hasValue !== false ? this.bytes.subarray(At.id, At.holder) : ''
  }

  /** The entry counts as missing, and the next load replaces it. */
  discard(parts: Parts, cause: unknown): void {
    this.entry = undefined
    parts.events.fail('UNDECODABLE', `An entry of ${this.bytes?.length} bytes counts as a miss`, cause)
  }
}

/**
 * Reads the entries, with the versions that they depend on, and then calls `next`, which alone can make it
 * reject. Every promise shows in the time of a hit in Redis, so the usual way through has just one.
 */
export function lookUp<Result>(
  parts: Parts,
  looks: Look[],
  next: () => Result | Promise<Result>,
): Promise<Result> {
  for (let index = 0; index < looks.length; index++) {
    if (followsWrite(parts, looks[index] as Look))
      return awaitWrites(parts, looks).then(() => read(parts, looks, next))
  }
  return read(parts, looks, next)
}

function followsWrite({ writes, tier, prefix }: Parts, { name, versions }: Look): boolean {
  return (
    tier.writes.has(name) ||
    (!writes.isEmpty && (writes.has(name) || versions.some((id) => writes.has(prefix + id))))
  )
}

async function awaitWrites(parts: Parts, looks: Look[]): Promise<void> {
  const { writes, tier, prefix } = parts
  await writes.settled(looks.flatMap(({ name, versions }) => [name, ...versions.map((id) => prefix + id)]))
  if (looks.some(({ name }) => tier.writes.has(name))) await awaitClientWrites(parts, looks)
}

function read<Result>(parts: Parts, looks: Look[], next: () => Result | Promise<Result>): Promise<Result> {
  const { reads, copies, prefix } = parts
  let filling: Look[] | undefined
  let isBatched = false
  // The versions that the caller names are most likely the stored ones, so they share the round trip.
  let versionPlaces: Map<string, number> | undefined
  for (let index = 0; index < looks.length; index++) {
    const look = looks[index] as Look
    look.fill = look.refreshMs === undefined ? undefined : copies.read(look.key, look.refreshMs)
    if (look.fill) {
      filling ??= []
      filling.push(look)
    } else look.at = reads.add(look.name)
    isBatched ||= !look.fill || look.versions.length > 0
    for (const id of look.versions) {
      versionPlaces ??= new Map()
      if (!versionPlaces.has(id)) versionPlaces.set(id, reads.add(prefix + id))
    }
  }
  const batch = isBatched ? reads.readings() : Promise.resolve([])
  return (filling ? withFills(parts, filling, batch) : batch).then((readings) => {
    let stamped: Look[] | undefined
    for (let index = 0; index < looks.length; index++) {
      const look = looks[index] as Look
      open(parts, look, readings[look.at] as Reading)
      if (look.entry && (look.entry.stamps.length > 0 || look.versions.length > 0)) {
        stamped ??= []
        stamped.push(look)
      }
    }
    if (!stamped) return next()
    const versions = new Map<string, Reading>()
    for (const [id, place] of versionPlaces ?? []) versions.set(id, readings[place] as Reading)
    return checkVersions(parts, stamped, versions).then(next)
  })
}

/** Adds to the batch's readings those of the looks that went over a link. */
async function withFills({ reads }: Parts, looks: Look[], batch: Promise<Reading[]>): Promise<Reading[]> {
  const founds =
    looks.length === 1
      ? [await looks[0]?.fill?.found]
      : await Promise.all(looks.map(({ fill }) => fill?.found))
  const unanswered = looks.filter((_, at) => founds[at] === undefined).map(({ name }) => name)
  const again = unanswered.length > 0 ? await reads.get(unanswered) : []
  const readings = [...(await batch)]
  looks.forEach((look, at) => {
    const found = founds[at]
    look.held = found?.held
    look.at = readings.push(found ? found.bytes : (again.shift() as Reading)) - 1
  })
  return readings
}

/** `versions` are those that have been read already. */
async function checkVersions(parts: Parts, looks: Look[], versions: Map<string, Reading>): Promise<void> {
  const others = new Set<string>()
  for (const { entry } of looks) for (const [id] of entry?.stamps ?? []) if (!versions.has(id)) others.add(id)
  if (others.size > 0) {
    const names = [...others].map((id) => parts.prefix + id)
    await parts.writes.settled(names)
    const more = await parts.reads.get(names)
    for (const [index, id] of [...others].entries()) versions.set(id, more[index] as Reading)
  }
  for (const look of looks) checkStamps(parts, look, versions)
}

/** P2: a write that was sent through `cache.client`, so over another connection, comes before the read. */
async function awaitClientWrites({ tier, commands }: Parts, looks: Look[]): Promise<void> {
  const pending = new Set(looks)
  const inTurn = async () => {
    for (const look of pending) {
      while (tier.writes.has(look.name) && pending.has(look)) await tier.writes.ended(look.name)
      pending.delete(look)
    }
  }
  await withDeadline(inTurn(), commands.timeoutMs, 'A write to the key').catch((error: Error) => {
    for (const look of pending) if (tier.writes.has(look.name)) look.failure = error
    pending.clear()
  })
}

function open(parts: Parts, look: Look, reading: Reading): void {
  if (parts.unconfirmed.has(look.name)) look.failure = UNTRUSTED
  if (look.failure || reading === null) return
  if (reading instanceof Error) {
    look.failure = reading
    return
  }
  look.bytes = reading
  try {
    look.entry = new Envelope(reading)
  } catch (error) {
    look.discard(parts, error)
  }
}

/** A version that is missing matches nothing, so losing one can only cause a load. */
function checkStamps(parts: Parts, look: Look, versions: Map<string, Reading>): void {
  const { stamps, hasValue } = look.entry as Envelope
  for (const [id, version] of stamps) {
    const current = parts.unconfirmed.has(parts.prefix + id) ? UNTRUSTED : versions.get(id)
    if (current instanceof Error) look.failure = current
    if (current instanceof Error || current?.toString('latin1') !== version) look.entry = undefined
  }
  if (hasValue && !hasStampsFor(stamps, look.versions)) look.entry = undefined
}
