import type { Counter } from '../hotness/counter.js'

/** The signatures with a field of their own in a copy. Any other is a command's name and arguments. */
export const GET = 'get'
export const ENTRY = ''

/** What V8 spends on a copy or a held value beside its data, with the LRU's and the maps' slots. */
const OVERHEAD_BYTES = 256

/** The permission to serve what was read over one link. Heartbeats move it forward. */
export class Lease {
  until = 0
  /** No copy or fill made under this lease matters after this time. */
  busyUntil = 0
}

/** What a fill read, ready to be held. */
export interface Content {
  value: unknown
  /** The memory that `value` takes. */
  bytes: number
  /** Ends the copy sooner than the key's TTL would. */
  maxAgeMs?: number | undefined
  /** The reply, if `value` keeps it unchanged. That spares the auditor a digest. */
  reply?: unknown
}

/** Where a copy came from. */
export interface Origin {
  readonly node: string
  /** Reads again. Undefined if Redis gave no answer to compare. It never rejects. */
  differs(): Promise<boolean | undefined>
}

/** The answer to one read of a key. */
export interface Held {
  readonly value: unknown
  readonly bytes: number
  /** The size of the reply that a hit stands in for. */
  readonly payloadBytes: number
  readonly lease: Lease
  readonly expiresAt: number
  /** The hit path's one deadline of the value's own. It starts at 0, and is never later than the other two. */
  tendAt: number
  /** From then on, the next hit calls `renew`. */
  renewAt: number
  readonly renew: () => void
  /** Undefined for a copy that ends too soon to be audited. */
  readonly origin?: Origin | undefined
}

/** All that is held for one key. */
export class Copy {
  counter: Counter | undefined
  text: Held | undefined = undefined
  entry: Held | undefined = undefined
  replies: Map<string, Held> | undefined = undefined
  bytes: number

  constructor(id: string) {
    this.bytes = OVERHEAD_BYTES + 2 * id.length
  }

  get isEmpty(): boolean {
    return this.text === undefined && this.entry === undefined && !this.replies?.size
  }

  /** Whether any of its values may be served. */
  isFresh(now: number): boolean {
    const isFresh = (held: Held | undefined) =>
      held !== undefined && now < held.expiresAt && now < held.lease.until
    return isFresh(this.text) || isFresh(this.entry) || [...(this.replies?.values() ?? [])].some(isFresh)
  }

  find(signature: string): Held | undefined {
    if (signature === GET) return this.text
    return signature === ENTRY ? this.entry : this.replies?.get(signature)
  }

  /** Replaces what is held under `signature`; undefined removes it. */
  put(signature: string, held: Held | undefined): void {
    this.bytes += weigh(signature, held) - weigh(signature, this.find(signature))
    if (signature === GET) this.text = held
    else if (signature === ENTRY) this.entry = held
    else if (held === undefined) this.replies?.delete(signature)
    else this.replies = (this.replies ?? new Map()).set(signature, held)
  }

  /** Removes the oldest values, up to the one under `newest`, until it fits. */
  trim(maxBytes: number, newest: string): void {
    for (const signature of this.replies?.keys() ?? []) {
      if (this.bytes <= maxBytes || signature === newest) return
      this.put(signature, undefined)
    }
    if (this.bytes > maxBytes && newest === ENTRY) this.put(GET, undefined)
  }

  all(): [signature: string, held: Held][] {
    const all = this.replies ? [...this.replies] : []
    if (this.text) all.push([GET, this.text])
    if (this.entry) all.push([ENTRY, this.entry])
    return all
  }
}

function weigh(signature: string, held: Held | undefined): number {
  return held ? OVERHEAD_BYTES + 2 * signature.length + held.bytes : 0
}
