import { LRUCache } from 'lru-cache'
import type { Clock } from '../base/clock.js'
import { LOWEST_BAR } from '../hotness/admission.js'
import type { Counter } from '../hotness/counter.js'
import type { Hotness } from '../hotness/hotness.js'
import { entryName } from '../protocol/keys.js'
import { Copy, ENTRY, GET, type Held, type Lease } from './copy.js'
import { Guards } from './guards.js'

const REST_AFTER_MS = 5000
const TEND_EVERY_MS = 50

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
}

/**
 * The copies. A *name* is a Redis key; an *id* is what callers read by. They differ only for entries,
 * whose copies are filed under the caller's key, so that a hit builds no string.
 */
export class LocalTier {
  readonly guards = new Guards()
  readonly limits: LocalLimits
  readonly totals = { invalidations: 0, evictions: 0 }
  readonly #copies: LRUCache<string, Copy>
  /** The same copies. A hit looks here, and tells the LRU of itself only every `TEND_EVERY_MS`. */
  readonly #index = new Map<string, Copy>()
  readonly #clock: Clock
  readonly #hotness: Hotness
  readonly #entryPrefix: string
  #usedAt: number
  readonly #dropListeners: ((name: string | undefined) => void)[] = []

  constructor({ app, clock, hotness, limits }: TierParts) {
    this.#clock = clock
    this.#usedAt = clock.now()
    this.#hotness = hotness
    this.#entryPrefix = entryName(app, '')
    this.limits = limits
    // With `max` set, lru-cache would wipe arrays of that length each time its last copy is dropped.
    this.#copies = new LRUCache({
      maxSize: limits.maxBytes,
      sizeCalculation: (copy) => copy.bytes,
      dispose: (_copy, id, reason) => {
        this.#index.delete(id)
        if (reason === 'evict') this.totals.evictions++
      },
    })
    hotness.onRelease((counter) => this.#release(counter))
  }

  get size(): number {
    return this.#copies.size
  }

  get bytes(): number {
    return this.#copies.calculatedSize
  }

  /** Whether no copy has been made or served for a while. The work that guards them slows down then. */
  get isResting(): boolean {
    return this.#clock.now() > this.#usedAt + REST_AFTER_MS
  }

  /** The hit path of GET. Like `entry` and `reply`, it returns only what is fresh, and counts the hit. */
  text(id: string): Held | undefined {
    const copy = this.#index.get(id)
    return copy === undefined ? undefined : this.#serve(id, copy, GET, copy.text)
  }

  /** The hits of one call can share a `now` that was read within it. */
  entry(id: string, now?: number): Held | undefined {
    const copy = this.#index.get(id)
    return copy === undefined ? undefined : this.#serve(id, copy, ENTRY, copy.entry, now)
  }

  reply(id: string, signature: string, now?: number): Held | undefined {
    const copy = this.#index.get(id)
    return copy === undefined ? undefined : this.#serve(id, copy, signature, copy.find(signature), now)
  }

  /** Counts nothing and may be stale. */
  peek(id: string): Copy | undefined {
    return this.#index.get(id)
  }

  /** The ids of up to `count` copies, from the one that was used last. */
  latest(count: number): string[] {
    const ids: string[] = []
    for (const id of this.#copies.keys()) if (ids.push(id) === count) break
    return ids
  }

  /** Whether there is room for the key, or it is read more than the copy that would have to go. */
  hasRoomFor(counter: Counter): boolean {
    const { size, bytes, limits } = this
    const isFull = size >= limits.maxEntries || bytes + bytes / size > limits.maxBytes
    if (this.#index.has(counter.id)) return true
    const now = this.#clock.now()
    // Once half of the room is taken, two reads are too little to go on.
    const isRoomy = size < limits.maxEntries / 2 && bytes < limits.maxBytes / 2
    if (!isRoomy && !counter.hot && counter.warmth(now) <= LOWEST_BAR) return false
    if (!isFull) return true
    const [id, { counter: rival }] = this.#copies.rentries().next().value as [string, Copy]
    // A newcomer has always just been read, so that read says nothing for it.
    if (counter.worth(now, counter.hot ? 0 : 1) > (rival?.worth(now) ?? 0)) return true
    // The winner goes to the back of the line, or one idle pin would keep every newcomer out.
    this.#copies.get(id)
    return false
  }

  /** Only a fill that was not voided may call this. */
  hold(id: string, counter: Counter | undefined, signature: string, held: Held): void {
    const copy = this.#index.get(id) ?? new Copy(id)
    this.#usedAt = this.#clock.now()
    copy.counter = counter ?? copy.counter
    copy.put(signature, held)
    // One key, read in many ways, must not push out all the others.
    copy.trim(this.limits.maxValueBytes * 2, signature)
    this.#file(id, copy)
    if (this.#copies.size > this.limits.maxEntries) this.#copies.pop()
  }

  /** From now until `endWrite`, the key is neither served nor filled. Undefined stands for every key. */
  beginWrite(name: string | undefined): void {
    this.guards.beginWrite(name)
    if (name === undefined) this.dropAll()
    else this.drop(name)
  }

  endWrite(name: string | undefined): void {
    this.guards.endWrite(name)
  }

  isWriting(name: string): boolean {
    return this.guards.isWriting(name)
  }

  whenWritten(name: string): Promise<void> {
    return this.guards.whenWritten(name)
  }

  /** Forgets what was read from this key, or is being read. Returns whether there was anything. */
  drop(name: string): boolean {
    let any = this.guards.filling > 0 && this.guards.voidFills(name)
    any = this.#remove(name, isReply) || any
    if (name.startsWith(this.#entryPrefix)) any = this.#remove(this.#idOf(name), isEntry) || any
    for (const listener of this.#dropListeners) listener(name)
    return any
  }

  /** An invalidation has arrived. The key stays hot. */
  invalidate(name: string): void {
    if (!this.drop(name)) return
    this.totals.invalidations++
    const counter = this.#hotness.counter(this.#idOf(name))
    if (counter) this.#hotness.changed(counter)
  }

  /** Forgets all that was read under `lease`, or everything. */
  dropAll(lease?: Lease): void {
    this.guards.voidAllFills(lease)
    if (lease) lease.busyUntil = 0
    for (const id of [...this.#index.keys()]) this.#remove(id, (_, held) => !lease || held.lease === lease)
    for (const listener of this.#dropListeners) listener(undefined)
  }

  /** `listener` hears of every own write and every invalidation; undefined stands for every key. */
  onDrop(listener: (name: string | undefined) => void): void {
    this.#dropListeners.push(listener)
  }

  #serve(id: string, copy: Copy, signature: string, held: Held | undefined, at?: number): Held | undefined {
    if (held === undefined) return undefined
    // Read in every call: no timer runs in a loop that never yields, or before the first read after a stall.
    const now = at ?? this.#clock.now()
    if (now >= held.lease.until || !(now < held.tendAt || this.#tend(id, signature, held, now)))
      return undefined
    if (copy.counter !== undefined) this.#hotness.hit(copy.counter, held.payloadBytes)
    return held
  }

  /** All that a hit has to do only now and then. Returns whether the value may still be served. */
  #tend(id: string, signature: string, held: Held, now: number): boolean {
    if (now >= held.expiresAt) {
      this.#remove(id, (other) => other === signature)
      return false
    }
    this.#usedAt = now
    this.#copies.get(id)
    const isDue = now >= held.renewAt
    if (isDue) held.renewAt = held.expiresAt
    held.tendAt = Math.min(now + TEND_EVERY_MS, held.renewAt, held.expiresAt)
    if (isDue) held.renew()
    return true
  }

  #release(counter: Counter): void {
    this.#remove(
      counter.id,
      (signature) => !this.#hotness.mayHold(counter, isEntry(signature) ? 'entry' : 'client'),
    )
  }

  #remove(id: string, chosen: (signature: string, held: Held) => boolean): boolean {
    const copy = this.#index.get(id)
    if (copy === undefined) return false
    const { bytes } = copy
    for (const [signature, held] of copy.all()) if (chosen(signature, held)) copy.put(signature, undefined)
    if (copy.bytes !== bytes) this.#file(id, copy)
    return copy.bytes !== bytes
  }

  /** lru-cache weighs a value only when it is new to the key. */
  #file(id: string, copy: Copy): void {
    this.#copies.delete(id)
    if (copy.isEmpty) return
    this.#copies.set(id, copy)
    if (this.#copies.has(id)) this.#index.set(id, copy)
  }

  #idOf(name: string): string {
    return name.startsWith(this.#entryPrefix) ? name.slice(this.#entryPrefix.length) : name
  }
}

const isEntry = (signature: string) => signature === ENTRY
const isReply = (signature: string) => signature !== ENTRY
