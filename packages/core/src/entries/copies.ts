import { deferred } from '../base/deferred.js'
import { leafBytes } from '../base/heap.js'
import { ownString } from '../base/own-string.js'
import { YoungMap } from '../base/young-map.js'
import type { Codec } from '../codec/codec.js'
import { Copier } from '../codec/copier.js'
import { At, Envelope, encodeTail, type Stamp } from '../codec/envelope.js'
import type { Coherence } from '../coherence/coherence.js'
import type { FillRequest } from '../coherence/fill-request.js'
import type { Link } from '../coherence/link.js'
import type { Hotness } from '../hotness/hotness.js'
import { type Content, ENTRY, passesFence } from '../local/copy.js'
import type { LocalTier, Placement } from '../local/tier.js'
import { refreshDue } from './freshness.js'
import { HeldEntry } from './held.js'
import type { EntryStore } from './store/store.js'

const GET = { name: 'get', args: [], buffers: true }
const GET_HEADER = { name: 'getrange', args: ['0', String(At.stamps - 1)], buffers: true }
/**
 * Estimates of the heap that a copy takes for each stamp, and for the entry's own bookkeeping. A stamp's id
 * is not counted, as the copy of the version shares that string.
 */
const STAMP_BYTES = 120
const ENTRY_BYTES = 300

export interface EntryCopiesDeps {
  /** An entry's Redis key is this prefix followed by the caller's key. */
  prefix: string
  tier: LocalTier
  hotness: Pick<Hotness, 'eligibility'>

  coherence: Pick<Coherence, 'links' | 'filler' | 'fence'>
  store: Pick<EntryStore, 'servers' | 'now'>
  codec: Codec
  /** A key is unsettled while this instance has a write to it in flight, or a deletion to retry. */
  states: { isSettled(name: string): boolean }
}

/** What a tracked read of an entry found. */
export interface Found {
  bytes: Buffer | null
  /** Set if the bytes have been decoded for a copy. */
  held: HeldEntry | undefined
}

/** A read that is to become an entry's copy. */
export interface EntryFill {
  /** Whether a new caller may share this read. It may only if the command has not been sent yet. */
  mayJoin(): boolean
  readonly placement: Placement
  /** Undefined if the link gave no answer. It never rejects. */
  readonly found: Promise<Found | undefined>
  /**
   * Resolves once the copy and the copies of its versions are in place, or it is certain that they will not
   * be.
   */
  readonly ended: Promise<unknown>
}

/** Makes the copies of entries, from the reads that missed and from the values that were just loaded. */
export class EntryCopies {
  hasMadeAny = false
  readonly #deps: EntryCopiesDeps

  /** The fills in flight, by an entry's key or by a version's id. */
  readonly #fills = new YoungMap<string, EntryFill>()

  constructor(deps: EntryCopiesDeps) {
    this.#deps = deps
  }

  /**
   * For a caller who found no usable copy, gives whatever may soon provide one: a fill in flight, a link that
   * has yet to pass the fence, or a connection that is opening. The caller waits for it, checks for a copy
   * once more, and then asks Redis. The promise never rejects.
   */
  pendingFor(key: string, name: string): Promise<unknown> | undefined {
    const { tier, coherence, store, prefix } = this.#deps
    const fill = this.#fills.get(key)
    if (fill) return fill.mayJoin() ? undefined : fill.ended
    const held = tier.peek(key)?.entry
    if (!tier.isAlive(held)) return store.servers.open(name)
    const ids = [key, ...((held.value as HeldEntry).stamps ?? []).map(([id]) => id)]
    const fences = ids.flatMap((id) => {
      const [copy, link] = [tier.peek(id)?.entry, coherence.links.of(prefix + id)]
      return tier.isAlive(copy) && !passesFence(copy, tier.fence) && link?.isResponsive
        ? coherence.fence.passed(link)
        : []
    })
    return fences.length > 0 ? Promise.all(fences) : undefined
  }

  /** Like `pendingFor`, for several keys. */
  pendingForAll(lookups: readonly { key: string; name: string }[]): Promise<unknown> | undefined {
    let all: Set<Promise<unknown>> | undefined
    for (const { key, name } of lookups) {
      const pendingFor = this.pendingFor(key, name)
      if (pendingFor) all = (all ?? new Set<Promise<unknown>>()).add(pendingFor)
    }
    return all && Promise.all(all)
  }

  /**
   * Starts a tracked read that both answers this miss and becomes the copy, or joins one that has not been
   * sent yet. It returns undefined if the key may not be held now.
   */
  read(key: string, name: string, refreshMs: number): EntryFill | undefined {
    const known = this.#fills.get(key)
    if (known) return known.mayJoin() ? known : undefined
    const link = this.#deps.hotness.eligibility.mayShare(key, 'entry') ? this.#linkFor(key, name) : undefined

    const placement = link && this.#deps.tier.admit(key, ENTRY)
    return placement && this.#fill(link, this.#request(key, refreshMs), placement)
  }

  /**
   * Holds a value that this instance has just stored under `token`, without reading it back. A tracked read of the
   * header shows whether it is still the one in Redis.
   */
  holdStored(
    key: string,
    stored: { token: string; stamps: readonly Stamp[]; payload: Buffer },
    refreshMs: number,
    admitted?: Placement,
  ): void {
    const link = this.#linkFor(key)
    const placement = link && (admitted ?? this.#deps.tier.admit(key, ENTRY))
    if (!placement) return
    const renewal = this.#request(key, refreshMs)
    const keep = (reply: unknown) => {
      const header = reply as Buffer
      const [id, holder] = [
        header.toString('latin1', At.id, At.holder),
        header.toString('latin1', At.holder, At.leaseEnd),
      ]
      if (id !== stored.token || holder === id) return undefined
      const tail = encodeTail(0, stored.stamps, stored.payload).subarray(At.stamps - At.freshFor)
      return renewal.keep(Buffer.concat([header, tail]), key)
    }
    this.#fill(link, { ...renewal, read: GET_HEADER, keep, renewal }, placement)
  }

  /**
   * Returns the link that may fill this key. It must reach the same server as this instance's writes, and
   * that server's clock must be known, since an entry's expiry is given on it.
   */
  #linkFor(key: string, name = this.#deps.prefix + key): Link | undefined {
    const { coherence, store, states } = this.#deps
    const link = coherence.links.of(name)
    if (!link?.negotiated || !coherence.filler.mayFill(link, key, name, ENTRY) || !states.isSettled(name))
      return undefined
    return store.servers.isInStepWith(link.node, link.negotiated.server) ? link : undefined
  }

  #fill(link: Link, request: FillRequest, placement: Placement): EntryFill {
    const [found, ended] = [deferred<Found | undefined>(), deferred<unknown>()]
    const versions: Promise<unknown>[] = []
    this.hasMadeAny = true
    const read = this.#deps.coherence.filler.fill(link, request, placement, {
      onAnswer: (_reading, bytes, content) => {
        const held = content?.value instanceof HeldEntry ? content.value : undefined
        for (const stamp of held?.stamps ?? []) versions.push(this.#holdVersion(stamp))
        found.resolve({ bytes: bytes as Buffer | null, held })
      },
      onError: () => found.resolve(undefined),
      onNoAnswer: () => found.resolve(undefined),
      onEnd: () => {
        const end = () => {
          if (this.#fills.get(request.id) === fill) this.#fills.delete(request.id)
          ended.resolve(undefined)
        }
        if (versions.length === 0) end()
        else void Promise.all(versions).then(end)
      },
    })
    const fill = {
      mayJoin: () => request.read === GET && !read.isWritten,
      placement,
      found: found.promise,
      ended: ended.promise,
    }
    this.#fills.set(request.id, fill)
    return fill
  }

  /**
   * An entry's copy is served only if its versions have copies too, so those are held whether or not they are
   * hot. Their hits are left out of the stats.
   */
  async #holdVersion([id, version]: Stamp): Promise<unknown> {
    const { tier, prefix, states } = this.#deps
    const held = tier.peek(id)?.entry
    if (tier.isAlive(held) && held.value === version) return
    const name = prefix + id
    const keep = (bytes: unknown) => {
      const value = versionOf(bytes)
      return value === undefined || !states.isSettled(name)
        ? undefined
        : { value, bytes: 2 * value.length + name.length, auditValue: value }
    }
    const link = this.#fills.get(id) ? undefined : this.#linkFor(id)
    if (link)
      this.#fill(link, { id, name, signature: ENTRY, read: GET, keep, auditValueOf: versionOf }, 'uncounted')
    return this.#fills.get(id)?.ended
  }

  #request(key: string, refreshMs: number): FillRequest {
    const id = ownString(key)
    const name = this.#deps.prefix + id
    const keep = (bytes: unknown) => (bytes ? this.#prepare(name, bytes as Buffer, refreshMs) : undefined)
    return { id, name, signature: ENTRY, read: GET, keep, auditValueOf: writeIdOf }
  }

  /** The copy ends when a refresh is due, so that the hit path needs no deadline of its own for that. */
  #prepare(name: string, bytes: Buffer, refreshMs: number): Content | undefined {
    const { store, codec, states } = this.#deps
    if (!states.isSettled(name)) return undefined
    try {
      const entry = new Envelope(bytes)
      const maxAgeMs = Math.min(entry.expiresAt, refreshDue(entry, refreshMs)) - store.now(name)
      if (!entry.hasValue || maxAgeMs <= 0) return undefined
      const copier = new Copier(codec.decode(bytes, entry.payloadAt), codec, name)
      const stamps =
        entry.stamps.length === 0
          ? entry.stamps
          : entry.stamps.map(([id, version]): Stamp => [ownString(id), ownString(version)])
      const stampBytes = stamps.length * STAMP_BYTES + leafBytes(name) + ENTRY_BYTES
      return {
        value: new HeldEntry(copier, stamps, refreshMs),
        bytes: copier.bytes + stampBytes,
        maxAgeMs,
        auditValue: writeIdOf(bytes),
      }
    } catch {
      // The caller decodes the same bytes, and reports the error.
      return undefined
    }
  }
}

/** Each write of an entry has its own id, so the auditor can compare ids in place of values. */
function writeIdOf(bytes: unknown): string | undefined {
  return (bytes as Buffer | null)?.toString('latin1', At.id, At.holder)
}

function versionOf(bytes: unknown): string | undefined {
  return (bytes as Buffer | null)?.toString('latin1')
}
