import type { Events } from '../../base/events.js'
import { Envelope } from '../../codec/envelope.js'
import type { Reading } from '../../driver/mget-batcher.js'
import { hasStampsFor } from '../held.js'
import type { KeyLookup } from '../key-lookup.js'
import type { StoreReads } from './store.js'

const UNTRUSTED = new Error('an invalidation of the key has not been confirmed')

/** What a read needs to know about this instance's own writes. */
export interface OwnWrites {
  /** Whether a deletion of this key is still unconfirmed, so that what Redis holds there may be stale. */
  isUnconfirmed(name: string): boolean
  /** Resolves when the writes to these names that have begun by now have ended. */
  ended(names: readonly string[]): Promise<unknown>
}

/**
 * Reads entries together with their version keys, and leaves an entry in its lookup only if its stamps are
 * current.
 */
export class EntryReader {
  readonly #prefix: string
  readonly #reads: StoreReads
  readonly #own: OwnWrites
  readonly #events: Events

  constructor(prefix: string, reads: StoreReads, own: OwnWrites, events: Events) {
    this.#prefix = prefix
    this.#reads = reads
    this.#own = own
    this.#events = events
  }

  /**
   * Fills in the lookups, and then calls `next`. It rejects only if `next` does. Each extra promise
   * measurably slows a hit in Redis, so it takes a callback, and the common path creates just one.
   */
  read<Result>(lookups: KeyLookup[], next: () => Result | Promise<Result>): Promise<Result> {
    const reads = this.#reads
    let filling: KeyLookup[] | undefined
    let isBatched = false
    // The versions that the caller names are most likely the stored ones, so they share the round trip.
    let versionPlaces: Map<string, number> | undefined
    for (let index = 0; index < lookups.length; index++) {
      const lookup = lookups[index] as KeyLookup
      if (lookup.fill) {
        filling ??= []
        filling.push(lookup)
      } else lookup.at = reads.add(lookup.name)
      isBatched ||= !lookup.fill || lookup.versions.length > 0
      for (let at = 0; at < lookup.versions.length; at++) {
        const id = lookup.versions[at] as string
        versionPlaces ??= new Map()
        if (!versionPlaces.has(id)) versionPlaces.set(id, reads.add(this.#prefix + id))
      }
    }
    const batch = isBatched ? reads.readings() : undefined
    return (filling || !batch ? this.#withFills(filling ?? [], batch) : batch).then((readings) => {
      let stamped: KeyLookup[] | undefined
      for (let index = 0; index < lookups.length; index++) {
        const lookup = lookups[index] as KeyLookup
        this.#open(lookup, readings[lookup.at] as Reading)
        if (lookup.entry && (lookup.entry.stamps.length > 0 || lookup.versions.length > 0)) {
          stamped ??= []
          stamped.push(lookup)
        }
      }
      if (!stamped) return next()
      const versions = new Map<string, Reading>()
      for (const [id, place] of versionPlaces ?? []) versions.set(id, readings[place] as Reading)
      return this.#checkVersions(stamped, versions).then(next)
    })
  }

  /** The entry counts as missing, and the next load replaces it. */
  discard(lookup: KeyLookup, cause: unknown): void {
    lookup.entry = undefined
    this.#events.fail('UNDECODABLE', `An entry of ${lookup.bytes?.length} bytes counts as a miss`, cause)
  }

  /**
   * Waits for the lookups that were read over a link, and appends their replies to the batch's. Any that the
   * link did not answer are read again over the commands connection.
   */
  async #withFills(lookups: KeyLookup[], batch: Promise<Reading[]> | undefined): Promise<Reading[]> {
    const founds =
      lookups.length === 1
        ? [await lookups[0]?.fill?.found]
        : await Promise.all(lookups.map(({ fill }) => fill?.found))
    const unanswered = founds.includes(undefined)
      ? lookups.filter((_, at) => founds[at] === undefined)
      : undefined
    const again = unanswered && (await this.#reads.get(unanswered.map(({ name }) => name))).values()
    const readings = batch ? [...(await batch)] : []
    lookups.forEach((lookup, at) => {
      const found = founds[at]
      lookup.held = found?.held
      lookup.at = readings.push(found ? found.bytes : (again?.next().value as Reading)) - 1
    })
    return readings
  }

  #open(lookup: KeyLookup, reading: Reading): void {
    if (this.#own.isUnconfirmed(lookup.name)) lookup.failure = UNTRUSTED
    if (lookup.failure || reading === null) return
    if (reading instanceof Error) {
      lookup.failure = reading
      return
    }
    lookup.bytes = reading
    try {
      lookup.entry = new Envelope(reading)
    } catch (error) {
      this.discard(lookup, error)
    }
  }

  /**
   * Checks the entries' stamps. `versions` has the version keys that were read already, and any others are
   * read now.
   */
  async #checkVersions(lookups: KeyLookup[], versions: Map<string, Reading>): Promise<void> {
    const others = new Set<string>()
    for (const { entry } of lookups)
      for (const [id] of entry?.stamps ?? []) if (!versions.has(id)) others.add(id)
    if (others.size > 0) {
      const names = [...others].map((id) => this.#prefix + id)
      await this.#own.ended(names)
      const more = await this.#reads.get(names)
      for (const [index, id] of [...others].entries()) versions.set(id, more[index] as Reading)
    }
    for (const lookup of lookups) this.#checkStamps(lookup, versions)
  }

  /** A version that is missing matches nothing, so losing one can only cause a load. */
  #checkStamps(lookup: KeyLookup, versions: Map<string, Reading>): void {
    const { stamps, hasValue } = lookup.entry as Envelope
    for (const stamp of stamps) {
      const [id, version] = stamp
      const current = this.#own.isUnconfirmed(this.#prefix + id) ? UNTRUSTED : versions.get(id)
      if (current instanceof Error) lookup.failure = current
      if (current instanceof Error || current?.toString('latin1') !== version) lookup.mismatch = stamp
    }
    if (lookup.mismatch || (hasValue && !hasStampsFor(stamps, lookup.versions))) lookup.entry = undefined
  }
}
