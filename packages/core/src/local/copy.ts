import type { Counter } from '../hotness/counter.js'
import type { Hits } from '../hotness/hotness.js'

/** The signatures with a field of their own in a copy. Any other is a command's name and arguments. */
export const GET = 'get'
export const ENTRY = ''

/** What V8 spends beside the data: on a copy with its slot in the tier, and on a value with its origin. */
const COPY_BYTES = 200
const HELD_BYTES = 400

/** The permission to serve what was read over one link. */
export class Lease {
  /** Heartbeats move it forward. */
  until = 0
  /** Every invalidation from before this fence has arrived. */
  fence = 0
}

/** How far a copy can be trusted. A fill has the same, as it is a copy that has not arrived yet. */
export interface Trust {
  readonly lease: Lease
  expiresAt: number
  /** The latest fence that it is known to be newer than, by itself. */
  fence: number
  /** Whether Redis will announce the next change, so that it is also as new as its lease's fence. */
  isAnnounced: boolean
}

export function passesFence(trust: Trust, fence: number): boolean {
  return trust.fence >= fence || (trust.isAnnounced && trust.lease.fence >= fence)
}

/** What a fill read, ready to be held. */
export interface Content {
  value: unknown
  /** Makes one caller's own value, unless all can share it. */
  copy?: ((value: never) => unknown) | undefined
  /** The value as a resolved promise, if all can share that too. */
  shared?: Promise<unknown> | undefined
  /** The memory that `value` takes. */
  bytes: number
  /** Ends the copy sooner than the key's TTL would. */
  maxAgeMs?: number | undefined
  /** What the auditor compares with Redis: the reply itself, or what the request's `witnessOf` makes of it. */
  witness: unknown
}

/** Where a copy came from. */
export interface Origin {
  readonly node: string
  readonly readAt: number
  /** Called at the first hit, and then at most every 50 ms while hits go on. */
  onUse(now: number): void
  /** Reads again. Undefined if Redis gave no answer to compare. It never rejects. */
  differs(): Promise<boolean | undefined>
}

/** The answer to one read of a key. */
export interface Held extends Trust, Readonly<Pick<Content, 'value' | 'copy' | 'shared' | 'bytes'>> {
  /** The size of the reply that a hit stands in for. */
  readonly payloadBytes: number
  /** The next time that a hit must check more than the lease and the fence, so that most hits compare just this. */
  tendAt: number
  readonly origin: Origin
}

/** All that is held for one key. */
export class Copy implements Hits {
  readonly id: string
  text: Held | undefined = undefined
  entry: Held | undefined = undefined
  /** Most keys are read in one way, which then needs no Map. */
  #signature: string | undefined = undefined
  #reply: Held | undefined = undefined
  #replies: Map<string, Held> | undefined = undefined
  bytes: number
  hits = 0
  hitBytes = 0
  counter: Counter | undefined = undefined
  /** False for the version of a tag, whose hits are not the app's reads. */
  readonly isCounted: boolean
  /** These four are the eviction's. */
  uses = 0
  isProven = false
  older: Copy | undefined = undefined
  newer: Copy | undefined = undefined

  constructor(id: string, isCounted: boolean) {
    this.id = id
    this.isCounted = isCounted
    this.bytes = COPY_BYTES + id.length
  }

  get isEmpty(): boolean {
    return this.text === undefined && this.entry === undefined && this.replyCount === 0
  }

  /** How many values it has beside those of GET and of the entry. */
  get replyCount(): number {
    return Number(this.#reply !== undefined) + (this.#replies?.size ?? 0)
  }

  /** A hit does not note its kind, to stay short. */
  get kind(): 'entry' | 'client' {
    return this.entry === undefined ? 'client' : 'entry'
  }

  find(signature: string): Held | undefined {
    if (signature === this.#signature) return this.#reply
    if (signature === GET) return this.text
    return signature === ENTRY ? this.entry : this.#replies?.get(signature)
  }

  /** Replaces what is held under `signature`; undefined removes it. */
  put(signature: string, held: Held | undefined): void {
    this.bytes += weigh(signature, held) - weigh(signature, this.find(signature))
    if (signature === GET) this.text = held
    else if (signature === ENTRY) this.entry = held
    else if (signature === this.#signature || (this.#reply === undefined && this.#replies === undefined)) {
      this.#signature = held && signature
      this.#reply = held
    } else if (held === undefined) this.#replies?.delete(signature)
    else {
      if (this.#replies === undefined) this.bytes += COPY_BYTES
      this.#replies = (this.#replies ?? new Map()).set(signature, held)
    }
  }

  /** Removes values other than the one under `newest`, the oldest first, until it fits. */
  trim(maxBytes: number, newest: string): void {
    if (this.bytes <= maxBytes) return
    for (const signature of [this.#signature, ENTRY, GET]) {
      if (this.bytes > maxBytes && signature !== undefined && signature !== newest)
        this.put(signature, undefined)
    }
    for (const signature of this.#replies?.keys() ?? []) {
      if (this.bytes <= maxBytes) return
      if (signature !== newest) this.put(signature, undefined)
    }
  }

  all(): [signature: string, held: Held][] {
    const all = this.#replies ? [...this.#replies] : []
    if (this.#reply) all.push([this.#signature as string, this.#reply])
    if (this.text) all.push([GET, this.text])
    if (this.entry) all.push([ENTRY, this.entry])
    return all
  }
}

/** A read's arguments are kept twice: in its signature, and to be sent again. */
function weigh(signature: string, held: Held | undefined): number {
  return held ? HELD_BYTES + 2 * signature.length + held.bytes : 0
}
