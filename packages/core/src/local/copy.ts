import type { Counter } from '../hotness/counter.js'
import type { Hits } from '../hotness/hotness.js'

/** The signatures of a GET and of a `getOrLoad` entry. Any other signature is a method's name and its arguments. */
export const GET = 'get'
export const ENTRY = ''

/** The heap overhead of one `Copy` with its slot in the tier, and of one cached value with its origin. */
const COPY_BYTES = 200
const HELD_BYTES = 400

/** Says until when, and up to which fence, the copies that were read over one link may be served. */
export class Lease {
  /** The time at which serving must stop. Each answered heartbeat moves it forward. */
  until = 0
  /** Every invalidation from before this fence has arrived. */
  fence = 0
}

/** What decides whether a value may be served. A fill has these fields too, and passes them on to its copy. */
export interface Validity {
  readonly lease: Lease
  expiresAt: number
  /** The value was read after this fence was raised, so it passes that fence whatever its lease says. */
  fence: number
  /** Whether Redis will send an invalidation for the next change. If so, the value also passes its lease's fence. */
  isTracked: boolean
}

export function passesFence(validity: Validity, fence: number): boolean {
  return validity.fence >= fence || (validity.isTracked && validity.lease.fence >= fence)
}

/** The result of a fill, in the form in which it is cached. */
export interface Content {
  value: unknown
  /** Copies the value for one caller. Undefined if the value is immutable, so that all callers can share it. */
  copy?: ((value: never) => unknown) | undefined
  /** A resolved promise of an immutable value, so that a hit allocates nothing. */
  shared?: Promise<unknown> | undefined
  /** The memory that `value` takes. */
  bytes: number
  /** Makes the copy expire sooner than the key's TTL would. */
  maxAgeMs?: number | undefined
  /** What the auditor compares with Redis: the reply itself, or what the request's `auditValueOf` makes of it. */
  auditValue: unknown
}

/** The read that produced a copy, which can be repeated to renew or to audit it. */
export interface Origin {
  readonly node: string
  readonly readAt: number
  /** Called at the first hit, and then at most every 50 ms while hits go on. */
  onUse(now: number): void
  /**
   * Reads the key again, and resolves to whether the reply differs, or to undefined if Redis gave none. It never
   * rejects.
   */
  differs(): Promise<boolean | undefined>
}

/** One cached reply, or one cached entry. */
export interface Held extends Validity, Readonly<Pick<Content, 'value' | 'copy' | 'shared' | 'bytes'>> {
  /** The size of the reply that Redis would have sent, which each hit adds to the key's reported bytes. */
  readonly payloadBytes: number
  /** The next time that a hit must check expiry, pending writes and renewal, so that most hits skip those checks. */
  recheckAt: number
  readonly origin: Origin
}

/** Everything that is cached for one key: its GET reply, its entry, and the replies to other reads, by signature. */
export class Copy implements Hits {
  readonly id: string
  text: Held | undefined = undefined
  entry: Held | undefined = undefined
  /**
   * The first other reply is kept in these two fields, since most keys are read by one command and then need no
   * Map.
   */
  #signature: string | undefined = undefined
  #reply: Held | undefined = undefined
  #replies: Map<string, Held> | undefined = undefined
  bytes: number
  /** How this key's hits are reported. It follows what is cached, so that a hit need not record it. */
  kind: 'entry' | 'client' = 'client'
  hits = 0
  hitBytes = 0
  counter: Counter | undefined = undefined
  /** False for the copy of a tag's version, because hits on it are the SDK's own reads and not the app's. */
  readonly isCounted: boolean
  /** `Eviction` owns these four fields. */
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

  /** The number of cached replies other than the GET reply and the entry. */
  get replyCount(): number {
    return Number(this.#reply !== undefined) + (this.#replies?.size ?? 0)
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
    this.kind = this.entry === undefined ? 'client' : 'entry'
  }

  /** Frees the values of a copy that has left the tier. It is still referred to until its last hits are counted. */
  release(): void {
    this.text = this.entry = this.#reply = this.#replies = undefined
  }

  /** Removes values until the copy fits in `maxBytes`, oldest first, but never the one under `newest`. */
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

/** The signature counts twice, because a read's arguments are also kept for renewing and auditing it. */
function weigh(signature: string, held: Held | undefined): number {
  return held ? HELD_BYTES + 2 * signature.length + held.bytes : 0
}
