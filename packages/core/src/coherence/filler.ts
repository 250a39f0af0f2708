import { LRUCache } from 'lru-cache'
import { CLOCK_LAG_MS, type Clock } from '../base/clock.js'
import { messageOf } from '../base/errors.js'
import type { Events } from '../base/events.js'
import type { Counter } from '../hotness/counter.js'
import type { Hotness } from '../hotness/hotness.js'
import { type Content, ENTRY } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import { isTooLong } from '../protocol/keys.js'
import { payloadOf } from '../redis/payload.js'
import { isRedirect, isRefusal, isReplyError } from '../redis/refusal.js'
import type { Topology } from '../redis/topology.js'
import type { Auditor } from './auditor.js'
import type { Link } from './link.js'
import type { Links } from './links.js'
import { ReadOrigin } from './origin.js'
import type { KeyRead, TrackedReply } from './tracked-reads.js'

/** The last resort against a change that Redis does not announce and no heartbeat notices. */
export const MAX_AGE_MS = 60_000
/** A copy that is still being read this far into its maximum age is replaced before it ends. */
export const RENEW_AT = 0.75
const REFUSED_FOR_MS = 5000
const REDIRECTED_FOR_MS = 250

export interface FillerParts {
  links: Links
  auditor: Auditor
  topology: Topology
  tier: LocalTier
  hotness: Hotness
  events: Events
  clock: Clock
  maxStaleMs: number
}

export interface FillRequest {
  /** What callers read by. */
  id: string
  /** The Redis key. */
  name: string
  counter: Counter | undefined
  signature: string
  read: KeyRead
  /** Undefined if the value is not to be held. */
  keep(value: unknown): Content | undefined
}

/** Makes copies, in the background, over the link of the key's node. */
export class Filler {
  readonly totals = { fills: 0, voidedFills: 0, bigKeys: 0 }
  readonly #parts: FillerParts
  /** Reads that are not worth trying again yet, with the reason. */
  readonly #refused = new LRUCache<string, string>({ max: 1000, ttl: REFUSED_FOR_MS })
  readonly #reportedBig = new LRUCache<string, true>({ max: 1000, ttl: 60_000 })

  constructor(parts: FillerParts) {
    this.#parts = parts
  }

  /** Does nothing if the key may not be held now, or is being filled already. It never rejects. */
  async fill(request: FillRequest): Promise<void> {
    const { links, topology, tier, clock } = this.#parts
    const { id, name, signature, read } = request
    const link = links.of(name)
    if (!link?.reads || !link.isServing || !this.#mayHold(request) || this.refusal(id, signature)) return
    if (request.counter && !tier.hasRoomFor(request.counter)) return
    const fill = tier.guards.beginFill(name, signature, link.lease)
    // A key that is missed again has waited long enough for its fill.
    if (fill === undefined) return link.reads.hurry()
    const sentAt = clock.now()
    const { generation } = link.absences
    link.lease.busyUntil = sentAt + MAX_AGE_MS
    if (request.counter) this.#parts.hotness.filled(request.counter)
    try {
      const reply = await link.reads.add(name, read, request.counter?.hot ?? true)
      const isFencedOff = topology.isCluster && !reply.exists && generation !== link.absences.generation
      if (fill.voided || isFencedOff) this.totals.voidedFills++
      else if (this.#mayHold(request)) this.#hold(request, reply, link, sentAt)
    } catch (error) {
      // A lost connection needs nothing here: the link reports it and drops its copies.
      if (link.filler.status === 'ready') this.#failed(request, error)
    } finally {
      tier.guards.endFill(fill)
    }
  }

  /** Returns whether a value of this size is too large to hold, and says so at most once a minute. */
  isBig(id: string, signature: string, bytes: number): boolean {
    const limit = this.#parts.tier.limits.maxValueBytes
    if (bytes <= limit) return false
    if (isTooLong(id)) return true
    this.#refused.set(
      refusalKey(id, signature),
      `its value of ${bytes} bytes is over local.maxValueBytes (${limit})`,
    )
    if (!this.#reportedBig.has(id)) {
      this.#reportedBig.set(id, true)
      this.totals.bigKeys++
      this.#parts.events.emit('bigKey', { key: id, bytes, limit })
    }
    return true
  }

  /** Why this read of the key, or with no signature any read of it, was lately found unfit to hold. */
  refusal(id: string, signature?: string): string | undefined {
    if (this.#refused.size === 0) return undefined
    if (signature !== undefined) return this.#refused.get(refusalKey(id, signature))
    return this.#refused.find((_, key) => key.startsWith(refusalKey(id, '')))
  }

  #mayHold({ id, counter, signature }: FillRequest): boolean {
    if (counter === undefined) return !isTooLong(id) && this.#parts.hotness.isServing
    return this.#parts.hotness.mayHold(counter, signature === ENTRY ? 'entry' : 'client')
  }

  #hold(request: FillRequest, { value, exists, ttlMs }: TrackedReply, link: Link, sentAt: number): void {
    const { topology, tier, auditor, maxStaleMs } = this.#parts
    const { id, name, counter, signature, read } = request
    const content = request.keep(value)
    if (content === undefined && signature !== ENTRY) {
      this.#refused.set(
        refusalKey(id, signature),
        'a reply transformer turns its value into one that cannot be copied',
      )
    }
    if (content === undefined || this.isBig(id, signature, content.bytes)) return
    // A broadcast can be lost. While its slot migrates, a missing key is created on another node, unannounced.
    // And SWAPDB, which a Cluster does not have, shows only in the registry.
    const isWatched = topology.isCluster ? exists : link.registry?.isRegistered
    const isAnnounced = link.terms?.mode === 'tracking' && isWatched
    const maxAgeMs = isAnnounced ? MAX_AGE_MS : Math.min(maxStaleMs, MAX_AGE_MS)
    const expiresAt = sentAt + Math.min(maxAgeMs, ttlMs, content.maxAgeMs ?? maxAgeMs) - CLOCK_LAG_MS
    if (topology.isCluster && !exists) link.absences.add(name, expiresAt, sentAt)
    const isAudited = expiresAt > sentAt + maxStaleMs
    if (isAudited) auditor.wake()
    this.totals.fills++
    tier.hold(id, counter, signature, {
      value: content.value,
      bytes: content.bytes,
      payloadBytes: payloadOf(value),
      lease: link.lease,
      expiresAt,
      tendAt: 0,
      renewAt: Math.min(sentAt + maxAgeMs * RENEW_AT, expiresAt),
      renew: () => void this.fill(request),
      origin: isAudited ? new ReadOrigin(link, topology, name, read, value, content) : undefined,
    })
  }

  #failed({ id, signature }: FillRequest, error: unknown): void {
    if (isRedirect(error)) {
      this.#refused.set(refusalKey(id, signature), 'its slot is moving', { ttl: REDIRECTED_FOR_MS })
      if ((error as Error).message.startsWith('MOVED')) this.#parts.topology.refresh()
    } else if (isRefusal(error)) {
      this.#refused.set(refusalKey(id, signature), `Redis refused the read (${error.message})`)
      // MGET answers null for a key of another type, where the fill's GET fails.
      if (!error.message.startsWith('WRONGTYPE'))
        this.#parts.events.fail('FILL_REFUSED', 'Redis refused a fill', error)
    } else if (!isReplyError(error)) {
      // Such as an app's reply transformer that throws.
      this.#refused.set(refusalKey(id, signature), `its fill failed (${messageOf(error)})`)
      this.#parts.events.fail('FILL_FAILED', 'A fill failed', error)
    }
  }
}

function refusalKey(id: string, signature: string): string {
  return `${id.length} ${id}${signature}`
}
