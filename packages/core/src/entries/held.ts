import type { Copier } from '../codec/copier.js'
import type { Stamp } from '../codec/envelope.js'
import type { LocalTier } from '../local/tier.js'
import { publishRead } from '../protocol/diagnostics.js'
import { isInsideWrite } from './write/scope.js'

/** The copy of an entry. */
export class HeldEntry {
  /**
   * The last `ttl` option that was validated for this copy. A hit that passes the same one skips parsing its
   * options. It starts as NaN, which equals nothing.
   */
  checkedTtl: unknown = Number.NaN
  readonly stamps: readonly Stamp[]
  /** The `refreshAfter` of the call that made this copy. The copy expires when the entry reaches that age. */
  readonly #refreshMs: number
  readonly #copier: Copier
  #shared: Promise<unknown> | undefined

  constructor(copier: Copier, stamps: readonly Stamp[], refreshMs: number) {
    this.#copier = copier
    this.stamps = stamps
    this.#refreshMs = refreshMs
  }

  /**
   * Whether this copy may answer a call. It must carry all of the call's tags, and expire no later than the
   * call wants a refresh.
   */
  canServe(versions: readonly string[] | undefined, { refreshMs }: { refreshMs: number }): boolean {
    return this.#refreshMs <= refreshMs && (!versions?.length || hasStampsFor(this.stamps, versions))
  }

  take(frozen: boolean): unknown {
    return frozen ? this.#copier.frozen() : this.#copier.copy()
  }

  /** Returns the value, and publishes the hit on the diagnostics channel. */
  hit(key: string, frozen: boolean): unknown {
    publishRead('entry', key, 'copy')
    return this.take(frozen)
  }

  /** Like `hit`, but returns a promise. Frozen hits all get the same promise, and so allocate nothing. */
  answer(key: string, frozen: boolean): Promise<unknown> {
    publishRead('entry', key, 'copy')
    return frozen ? (this.#shared ?? this.#share()) : Promise.resolve(this.#copier.copy())
  }

  #share(): Promise<unknown> {
    const answer = Promise.resolve(this.#copier.frozen())
    if (this.#copier.shareable) this.#shared = answer
    return answer
  }
}

/**
 * The hit path: returns the key's copy if it may be served. A copy with tags or a family is served only while
 * the local copies of those versions still match its stamps. None is served inside an app's write.
 */
export function heldEntry(tier: LocalTier, key: string, now?: number, fence?: number): HeldEntry | undefined {
  if (isInsideWrite()) return undefined
  const held = tier.entry(key, now, fence)?.value as HeldEntry | undefined
  // The copy of a version is a string, with no stamps.
  const stamps = held?.stamps
  return stamps !== undefined && (stamps.length === 0 || areCurrent(tier, stamps, now, fence))
    ? held
    : undefined
}

function areCurrent(tier: LocalTier, stamps: readonly Stamp[], now?: number, fence?: number): boolean {
  for (const stamp of stamps) if (tier.entry(stamp[0], now, fence)?.value !== stamp[1]) return false
  return true
}

/** A value that was stored without one of the caller's tags has missed that tag's invalidations. */
export function hasStampsFor(stamps: readonly Stamp[], versions: readonly string[]): boolean {
  return versions.every((id, at) => stamps[at]?.[0] === id || stamps.some((stamp) => stamp[0] === id))
}
