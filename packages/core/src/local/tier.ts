import type { Clock } from '../base/clock.js'
import { ownString } from '../base/own-string.js'
import { Admission } from '../hotness/admission.js'
import type { CopyKind } from '../hotness/eligibility.js'
import type { Hotness } from '../hotness/hotness.js'
import { entryName } from '../protocol/keys.js'
import { Copy, ENTRY, type Held, type Lease, passesFence, type Validity } from './copy.js'
import { Eviction } from './eviction.js'
import { Fills } from './fills.js'
import { PendingWrites } from './pending-writes.js'

const REST_AFTER_MS = 5000
const RECHECK_EVERY_MS = 50
/**
 * Once a key has this many cached replies, another is cached only on its second miss: a SISMEMBER may never repeat.
 */
const FREE_SIGNATURES = 8

export interface LocalLimits {
  maxEntries: number
  maxBytes: number
  maxValueBytes: number
}

export interface TierParts {
  app: string
  clock: Clock
  hotness: Hotness
  limits: LocalLimits
  seed: number
}

/**
 * How a new copy enters the tier: on probation ('new'), in the main queue ('proven'), or in the main queue with its
 * hits left out of the statistics ('uncounted').
 */
export type Placement = 'new' | 'proven' | 'uncounted'

type Choice = (signature: string, held: Held) => boolean

/**
 * The in-process store of copies. A `name` is a Redis key without the client's `keyPrefix`, and an `id` is the key
 * that callers pass. They differ only for entries, whose copies are stored under the caller's key so that a hit
 * need not build the Redis key.
 */
export class LocalTier {
  readonly fills = new Fills()
  readonly writes = new PendingWrites()
  readonly admission: Admission
  readonly limits: LocalLimits
  readonly totals = { invalidations: 0, evictions: 0 }
  /**
   * The current fence, which rises with each possible lock. A read must get no value from before the fence at its
   * call.
   */
  fence = 0
  /** Counts all hits. */
  hits = 0
  bytes = 0
  readonly #copies = new Map<string, Copy>()
  readonly #eviction = new Eviction()
  readonly #clock: Clock
  readonly #hotness: Hotness
  readonly #entryPrefix: string
  readonly #dropListeners: ((name: string | undefined) => void)[] = []
  #usedAt: number
  #creditedHits = 0
  #admitted = 0

  constructor({ app, clock, hotness, limits, seed }: TierParts) {
    this.#clock = clock
    this.#usedAt = clock.now()
    this.#hotness = hotness
    this.#entryPrefix = entryName(app, '')
    this.limits = limits
    this.admission = new Admission(limits.maxEntries, seed)
    hotness.onRelease((only) => {
      if (only === undefined) this.#voidFills()
      else
        for (const fill of [only, this.#entryPrefix + only].flatMap((name) => this.fills.of(name))) {
          fill.isVoid ||= !hotness.eligibility.mayKeep(only, kindOf(fill.signature))
        }
      for (const id of only === undefined ? [...this.#copies.keys()] : [only]) {
        if (this.#copies.get(id)?.isCounted)
          this.#remove(id, (signature) => !hotness.eligibility.mayKeep(id, kindOf(signature)))
      }
    })
  }

  get size(): number {
    return this.#copies.size
  }

  /**
   * The key reads that fills have added to Redis's load. A fill sends PTTL and a read, and for an admitted miss
   * that read would have been sent anyway.
   */
  get fillReads(): number {
    return 2 * this.fills.started - this.#admitted
  }

  /** Whether no copy has been made or served for a while. Heartbeats then pause, and audits slow down. */
  get isIdle(): boolean {
    return this.#clock.now() > this.#usedAt + REST_AFTER_MS
  }

  /**
   * The cached reply to GET. Like `entry` and `reply`, it returns only a value that may be served, and counts the
   * hit.
   */
  text(id: string, now?: number): Held | undefined {
    const copy = this.#copies.get(id)
    return copy === undefined ? undefined : this.#serve(copy, copy.text, this.fence, now)
  }

  /**
   * The cached entry. A call that reads many keys can pass one `now`, and a caller who has waited passes the fence
   * from the time of its call.
   */
  entry(id: string, now?: number, fence = this.fence): Held | undefined {
    const copy = this.#copies.get(id)
    return copy === undefined ? undefined : this.#serve(copy, copy.entry, fence, now)
  }

  reply(id: string, signature: string, now?: number, fence = this.fence): Held | undefined {
    const copy = this.#copies.get(id)
    return copy === undefined ? undefined : this.#serve(copy, copy.find(signature), fence, now)
  }

  /** Looks a copy up without counting a hit or checking that it is fresh. */
  peek(id: string): Copy | undefined {
    return this.#copies.get(id)
  }

  /**
   * The copy that follows that of `id`, wrapping round, or the first if `id` has none. A long-lived Map iterator
   * would do the same, but would keep every dropped copy in memory while it is not advanced.
   */
  after(id: string | undefined): Copy | undefined {
    return this.#eviction.after(id === undefined ? undefined : this.#copies.get(id))
  }

  /** Whether a value can be served now, or as soon as its link has passed the latest fence. */
  isAlive(held: Held | undefined): held is Held {
    if (held === undefined || !(held.isTracked || held.fence >= this.fence)) return false
    return this.#clock.now() < Math.min(held.expiresAt, held.lease.until)
  }

  /** Decides whether this miss is to become a copy. Call it once for each read that goes to Redis. */
  admit(id: string, signature: string): Placement | undefined {
    const { admission } = this
    const demand = this.#hotness.eligibility.demand(id, kindOf(signature))
    if (demand === undefined) return undefined
    const copy = this.#copies.get(id)
    const hasArguments = signature.includes(' ')
    const isRepeat =
      admission.isRepeat(hasArguments ? id + signature : id) || copy?.find(signature) !== undefined
    if (!isRepeat && hasArguments && (copy?.replyCount ?? 0) >= FREE_SIGNATURES) return undefined
    admission.earn(this.hits - this.#creditedHits)
    this.#creditedHits = this.hits
    const isProven = isRepeat || demand === 'hot' || demand === 'required'
    if (demand !== 'required' && !admission.admits(isProven || demand === 'popular')) return undefined
    this.#admitted++
    return isProven ? 'proven' : 'new'
  }

  /** Caches a value. The caller must have checked that its fill is not void. */
  hold(id: string, signature: string, held: Held, placement: Placement): void {
    const known = this.#copies.get(id)
    const copy = known ?? new Copy(ownString(id), placement !== 'uncounted')
    this.#usedAt = this.#clock.now()
    if (copy.find(signature)) this.admission.charge()
    this.bytes -= known?.bytes ?? 0
    copy.put(signature, held)
    // One key that is read with many different arguments must not evict all the others.
    copy.trim(this.limits.maxValueBytes * 2, signature)
    this.bytes += copy.bytes
    // Eviction runs before the new copy is added, so that it cannot choose the new copy.
    this.#makeRoom(known ? 0 : 1)
    if (known) return
    if (this.bytes > this.limits.maxBytes) {
      this.bytes -= copy.bytes
      return
    }
    copy.isProven = placement !== 'new'
    this.#copies.set(copy.id, copy)
    this.#eviction.add(copy)
  }

  /** From now until `writes.end`, the key is neither served nor filled. Undefined stands for every key. */
  beginWrite(name: string | undefined): void {
    this.writes.begin(name)
    if (name === undefined) this.dropAll()
    else this.drop(name)
  }

  /**
   * Like `beginWrite`, for a script, which may not write at all. Tracked copies are kept but not served, and Redis
   * invalidates them if they do change. Returns whether any were kept. If so, the caller must raise a fence before
   * `writes.end`, so that such an invalidation arrives before they are served again.
   */
  suspend(name: string): boolean {
    const values = this.#copies.get(name)?.all() ?? []
    this.writes.begin(name)
    if (
      values.length === 0 ||
      name.startsWith(this.#entryPrefix) ||
      values.some(([, held]) => !held.isTracked)
    ) {
      this.drop(name)
      return false
    }
    for (const fill of this.fills.of(name)) fill.isVoid = true
    for (const [, held] of values) held.recheckAt = 0
    return true
  }

  /** Drops the key's copies and voids its fills. Returns whether there were any. */
  drop(name: string): boolean {
    return this.#change(name, 0, true)
  }

  /** Handles another client's write to the key. With `mayLag`, the copy may outlive it by its rule's `lag`. */
  invalidate(name: string, mayLag: boolean): void {
    const id = this.#idOf(name)
    if (!this.#change(name, mayLag ? this.#hotness.eligibility.lagOf(id) : 0, false)) return
    this.totals.invalidations++
    this.#hotness.changed(id, false)
  }

  /** Drops the copies and voids the fills of the link with this lease, or of all links if none is given. */
  dropAll(lease?: Lease): void {
    this.#voidFills(lease)
    for (const id of [...this.#copies.keys()]) this.#remove(id, (_, held) => !lease || held.lease === lease)
    for (const listener of this.#dropListeners) listener(undefined)
  }

  /** Removes a copy's expired values. */
  prune(copy: Copy): void {
    const now = this.#clock.now()
    const isExpired: Choice = (_, held) => now >= held.expiresAt
    if (copy.all().some((value) => isExpired(...value)) && this.#remove(copy.id, isExpired))
      this.admission.charge()
  }

  /** `listener` hears of every own write and every invalidation; undefined stands for every key. */
  onDrop(listener: (name: string | undefined) => void): void {
    this.#dropListeners.push(listener)
  }

  #serve(copy: Copy, held: Held | undefined, fence: number, at?: number): Held | undefined {
    if (held === undefined) return undefined
    // Every call reads the clock. A timer would not fire in a loop that never yields, nor before the first read
    // after a stall.
    const now = at ?? this.#clock.now()
    if (now >= held.lease.until || !passesFence(held, fence)) return undefined
    if (now >= held.recheckAt && !this.#recheck(copy, held, now)) return undefined
    copy.uses++
    if (copy.isCounted) {
      this.hits++
      this.#hotness.hit(copy, held.payloadBytes)
    }
    return held
  }

  /** The checks that a hit makes only once `recheckAt` has passed. Returns whether the value may be served. */
  #recheck(copy: Copy, held: Held, now: number): boolean {
    if (now >= held.expiresAt || (held !== copy.entry && this.writes.has(copy.id))) return false
    this.#usedAt = now
    held.recheckAt = Math.min(now + RECHECK_EVERY_MS, held.expiresAt)
    held.origin.onUse(now)
    return true
  }

  #change(name: string, lagMs: number, isOwn: boolean): boolean {
    let any = false
    for (const fill of this.fills.of(name)) {
      if (fill.isVoid || !(isOwn || fill.mayHaveRun())) continue
      any = true
      if (lagMs > 0) this.#lag(fill, lagMs)
      else fill.isVoid = true
    }
    const end: Choice = (_, held) => {
      any = true
      if (lagMs === 0) this.admission.charge()
      else held.recheckAt = Math.min(held.recheckAt, this.#lag(held, lagMs))
      return lagMs === 0
    }
    this.#remove(name, (signature, held) => signature !== ENTRY && end(signature, held))
    if (name.startsWith(this.#entryPrefix)) {
      this.#remove(this.#idOf(name), (signature, held) => signature === ENTRY && end(signature, held))
    }
    for (const listener of this.#dropListeners) listener(name)
    return any
  }

  /**
   * Lets a changed value be served for up to `lagMs` more, and returns until when. The change came after the
   * lease's last heartbeat and last fence, so the value is capped at those two and gains nothing from later ones.
   */
  #lag(validity: Validity, lagMs: number): number {
    const { lease } = validity
    if (validity.isTracked) validity.fence = Math.max(validity.fence, lease.fence)
    validity.isTracked = false
    validity.expiresAt = Math.min(validity.expiresAt, this.#clock.now() + lagMs, lease.until)
    return validity.expiresAt
  }

  #voidFills(lease?: Lease): void {
    for (const fill of this.fills.under(lease)) fill.isVoid = true
  }

  #makeRoom(places: number): void {
    const { maxEntries, maxBytes } = this.limits
    while (this.size > 0 && (this.size + places > maxEntries || this.bytes > maxBytes)) {
      this.#delete(this.#eviction.victim(this.#isPinned))
      this.totals.evictions++
      this.admission.charge()
    }
  }

  readonly #isPinned = ({ id }: Copy) => this.#hotness.isPinned(id)

  #remove(id: string, isChosen: Choice): boolean {
    const copy = this.#copies.get(id)
    if (copy === undefined) return false
    // Counting the hits can cool the key, and the `onRelease` listener may then remove the copy before this call does.
    this.#hotness.flushKey(copy)
    if (this.#copies.get(id) !== copy) return true
    const { bytes } = copy
    for (const [signature, held] of copy.all()) if (isChosen(signature, held)) copy.put(signature, undefined)
    this.bytes += copy.bytes - bytes
    if (copy.isEmpty) this.#delete(copy)
    return copy.bytes !== bytes
  }

  #delete(copy: Copy): void {
    this.#copies.delete(copy.id)
    this.#eviction.remove(copy)
    this.bytes -= copy.bytes
    copy.release()
  }

  #idOf(name: string): string {
    return name.startsWith(this.#entryPrefix) ? name.slice(this.#entryPrefix.length) : name
  }
}

function kindOf(signature: string): CopyKind {
  return signature === ENTRY ? 'entry' : 'client'
}
