import type { Envelope, Stamp } from '../codec/envelope.js'
import type { EntryFill } from './copies.js'
import type { HeldEntry } from './held.js'

/** One read of one key from the store: what the caller asks for, and then what the read found. */
export class KeyLookup {
  readonly key: string
  readonly name: string
  /** The ids of the versions, of tags and of a family, that the caller's entry depends on. */
  readonly versions: readonly string[]
  /** Where its value goes in the call's result. */
  readonly place: number
  /**
   * The token of another's claim that the caller has waited for. A value that was stored under that token
   * answers the caller even if it has already expired.
   */
  awaited: string | undefined = undefined
  /** Set if the read goes over a link, to become the copy. */
  fill: EntryFill | undefined = undefined
  /** The index of its reply in the batched read. */
  at = 0
  bytes: Buffer | undefined = undefined
  /** The stored value or claim, unless one of its stamps is out of date. The value may have expired. */
  entry: Envelope | undefined = undefined
  /** The stamp that did not match its version key, if that is why there is no `entry`. */
  mismatch: Stamp | undefined = undefined
  /** The value, if the fill has decoded it. */
  held: HeldEntry | undefined = undefined
  /** Why Redis's answer is missing or cannot be trusted. */
  failure: Error | undefined = undefined

  constructor(key: string, name: string, versions: readonly string[], place = 0) {
    this.key = key
    this.name = name
    this.versions = versions
    this.place = place
  }

  /** Returns a fresh lookup of the same key, for a retry. */
  again(awaited?: string): KeyLookup {
    const lookup = new KeyLookup(this.key, this.name, this.versions, this.place)
    lookup.awaited = awaited
    return lookup
  }
}
