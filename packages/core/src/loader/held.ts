import { Copier } from '../codec/copier.js'
import { Envelope, type Stamp } from '../codec/envelope.js'
import type { Counter } from '../hotness/counter.js'
import { type Content, ENTRY } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import { hasStampsFor } from './lookup.js'
import type { EntrySettings } from './options.js'
import type { Parts } from './parts.js'

/** The copy of an entry. */
export class HeldEntry {
  /** A `ttl` that is known to be valid: a hit that repeats it has no options to parse. */
  checkedTtl: unknown = 'never'
  readonly stamps: readonly Stamp[]
  readonly #copier: Copier
  #shared: Promise<unknown> | undefined

  constructor(copier: Copier, stamps: readonly Stamp[]) {
    this.#copier = copier
    this.stamps = stamps
  }

  /** Whether it may answer a caller who names these versions. */
  follows(versions: readonly string[]): boolean {
    return versions.length === 0 || hasStampsFor(this.stamps, versions)
  }

  take(frozen: boolean): unknown {
    return frozen ? this.#copier.frozen() : this.#copier.copy()
  }

  /** A frozen hit allocates nothing: every caller gets the same promise. */
  answer(frozen: boolean): Promise<unknown> {
    return frozen ? (this.#shared ?? this.#share()) : Promise.resolve(this.#copier.copy())
  }

  #share(): Promise<unknown> {
    const answer = Promise.resolve(this.#copier.frozen())
    if (this.#copier.shareable) this.#shared = answer
    return answer
  }
}

/** The hit path. A copy with tags or a family is as fresh as the copies of their versions. */
export function heldEntry(tier: LocalTier, key: string, now?: number): HeldEntry | undefined {
  const held = tier.entry(key, now)?.value as HeldEntry | undefined
  // The copy of a version is a string, with no stamps.
  const stamps = held?.stamps
  return stamps !== undefined && (stamps.length === 0 || areCurrent(tier, stamps, now)) ? held : undefined
}

function areCurrent(tier: LocalTier, stamps: readonly Stamp[], now: number | undefined): boolean {
  for (const stamp of stamps) if (tier.entry(stamp[0], now)?.value !== stamp[1]) return false
  return true
}

/** Makes copies of an entry that Redis has just served, and of its versions, if the key is hot. */
export function holdIfHot(parts: Parts, counter: Counter, entry: Envelope, settings: EntrySettings): void {
  const { hotness, coherence, prefix } = parts
  if (!hotness.mayHold(counter, 'entry')) return
  if (coherence.filler.isBig(counter.id, ENTRY, entry.payload.length)) return
  // The copy keeps the counter's own string: the caller's may be a slice that keeps a large text alive.
  const name = prefix + counter.id
  void coherence.fillEntry(counter.id, counter, (bytes) =>
    bytes ? prepare(parts, name, bytes, settings) : undefined,
  )
  for (const [id, version] of entry.stamps) {
    if (parts.tier.entry(id)?.value === version) continue
    void coherence.fillEntry(id, undefined, (bytes) =>
      bytes && !parts.isUnsettled(prefix + id)
        ? { value: bytes.toString('latin1'), bytes: bytes.length }
        : undefined,
    )
  }
}

/** When a read should start a refresh, on Redis's clock. */
export function refreshDue(entry: Envelope, { refreshMs }: EntrySettings): number {
  return Number.isFinite(refreshMs) ? Math.max(entry.storedAt + refreshMs, entry.leaseEnd) : refreshMs
}

/** The copy ends when a refresh is due, so that the hit path needs no deadline of its own for that. */
function prepare(parts: Parts, name: string, bytes: Buffer, settings: EntrySettings): Content | undefined {
  if (parts.isUnsettled(name)) return undefined
  try {
    const entry = new Envelope(bytes)
    const maxAgeMs = Math.min(entry.expiresAt, refreshDue(entry, settings)) - parts.commands.now(name)
    if (!entry.hasValue || maxAgeMs <= 0) return undefined
    const copier = new Copier(parts.codec.decode(entry.payload), parts.codec)
    return { value: new HeldEntry(copier, entry.stamps), bytes: copier.bytes, maxAgeMs }
  } catch {
    // The next read from Redis meets the same bytes, and reports them.
    return undefined
  }
}
