import { random as realRandom } from '../base/platform.js'
import { keyBytes, MAX_KEY_BYTES } from '../protocol/keys.js'
import type { DetectorMessage } from '../protocol/messages.js'
import { hashBytes, mix, type Routing } from '../protocol/routing.js'

/** The budget of one round of reports, to all detectors together. */
const MAX_KEYS = 4096
const MAX_BYTES = 128 << 10

const INDEX_MASK = MAX_KEYS * 2 - 1
const MAX_STEP = 1 << 30
const MAX_COUNT = 2 ** 32 - 1

export type Counts = Omit<DetectorMessage<'report'>, 'type' | 'from' | 'at'>

/**
 * Adds up the accesses between two reports in fixed memory, with no allocation for an ASCII key.
 *
 * Past the budget it samples. A count below `step` is doubled or dropped at random, again and again,
 * until it reaches `step`. So every count keeps its expected value, and large counts stay
 * exact (threshold sampling: Duffield, Lund and Thorup, 2005).
 */
export class Tally {
  readonly #random: () => number
  readonly #keys = Buffer.alloc(MAX_BYTES + MAX_KEY_BYTES)
  /** Key `n` is `#keys` from `#starts[n]` to `#starts[n + 1]`. */
  readonly #starts = new Uint32Array(MAX_KEYS + 1)
  readonly #hashes = new Int32Array(MAX_KEYS)
  /** Reads, writes and bytes of each key. */
  readonly #sums = new Float64Array(MAX_KEYS * 3)
  /** Open addressing: a key's number plus one, or 0. */
  readonly #index = new Uint16Array(INDEX_MASK + 1)
  #size = 0
  #step = 1
  #stagedHash = 0

  constructor(random: () => number = realRandom) {
    this.#random = random
  }

  /** Returns the key's reads since the last `drain`, or 0 if this call was sampled away. */
  add(id: string, reads: number, writes: number, bytes: number): number {
    const scale = this.#step === 1 ? 1 : this.#sample(reads + writes)
    const end = scale === 0 ? -1 : this.#stage(id)
    if (end < 0) return 0
    const total = this.#count(this.#stagedHash, end, reads * scale, writes * scale, bytes * scale)
    while (this.#size === MAX_KEYS || (this.#starts[this.#size] as number) >= MAX_BYTES) this.#resample()
    return total
  }

  readsOf(id: string): number {
    const end = this.#stage(id)
    const key = end < 0 ? -1 : (this.#index[this.#placeOf(this.#stagedHash, end)] as number) - 1
    return key < 0 ? 0 : (this.#sums[key * 3] as number)
  }

  /** Empties the tally into each detector's share. The next round is sampled by at least `minStep`. */
  drain(routing: Routing, minStep: number): Map<number, Counts> {
    const shares = new Map<number, number[]>()
    for (let key = 0; key < this.#size; key++) {
      const owner = routing.ownerOf(this.#hashes[key] as number)
      const share = shares.get(owner)
      if (share) share.push(key)
      else shares.set(owner, [key])
    }
    const counts = new Map(Array.from(shares, ([owner, share]) => [owner, this.#columns(share)]))
    // A busy instance starts the next round near the last step, so that it need not resample. A quiet one starts at 1.
    const load = (this.#size * this.#step) / MAX_KEYS
    this.#step = Math.max(minStep, 2 ** Math.floor(Math.log2(Math.max(1, Math.min(load, this.#step / 2)))))
    this.#clear()
    return counts
  }

  /** Samples a count of this size. Returns the factor to multiply it by, which is 0 if it is dropped. */
  #sample(weight: number): number {
    let scale = 1
    while (Math.max(weight, 1) * scale < this.#step) scale *= 2
    return scale === 1 || this.#random() * scale < 1 ? scale : 0
  }

  /** Writes a key after the last one, and sets `#stagedHash`. Returns where it ends, or -1 if it is too long. */
  #stage(id: string): number {
    if (id.length > MAX_KEY_BYTES + 2) return -1
    const keys = this.#keys
    const start = this.#starts[this.#size] as number
    let end = start + id.length
    let bits = 0
    for (let at = 0; at < id.length; at++) {
      const code = id.charCodeAt(at)
      bits |= code
      keys[start + at] = code
    }
    if (bits > 0x7f) {
      const encoded = keyBytes(id)
      end = start + encoded.length
      encoded.copy(keys, start)
    }
    if (end - start > MAX_KEY_BYTES) return -1
    this.#stagedHash = hashBytes(keys, start, end)
    return end
  }

  /** The place in the index that has, or would have, the key that lies after the last one and ends at `end`. */
  #placeOf(hash: number, end: number): number {
    for (let place = mix(hash) & INDEX_MASK; ; place = (place + 1) & INDEX_MASK) {
      const key = (this.#index[place] as number) - 1
      if (key < 0 || (this.#hashes[key] === hash && this.#equalsNewest(key, end))) return place
    }
  }

  /** Counts the key that lies after the last one and ends at `end`, and returns its reads. */
  #count(hash: number, end: number, reads: number, writes: number, bytes: number): number {
    const place = this.#placeOf(hash, end)
    let key = (this.#index[place] as number) - 1
    const sums = this.#sums
    if (key < 0) {
      key = this.#size++
      this.#index[place] = key + 1
      this.#hashes[key] = hash
      this.#starts[key + 1] = end
      sums[key * 3] = sums[key * 3 + 1] = sums[key * 3 + 2] = 0
    }
    ;(sums[key * 3] as number) += reads
    ;(sums[key * 3 + 1] as number) += writes
    ;(sums[key * 3 + 2] as number) += bytes
    return sums[key * 3] as number
  }

  #equalsNewest(key: number, end: number): boolean {
    const newest = this.#starts[this.#size] as number
    const start = this.#starts[key] as number
    if ((this.#starts[key + 1] as number) - start !== end - newest) return false
    for (let at = 0; at < end - newest; at++)
      if (this.#keys[start + at] !== this.#keys[newest + at]) return false
    return true
  }

  /** Doubles the step and samples what is here again. Survivors move towards the front. */
  #resample(): void {
    const size = this.#step < MAX_STEP ? this.#size : 0
    this.#step = Math.min(this.#step * 2, MAX_STEP)
    this.#clear()
    for (let key = 0, start = 0; key < size; key++) {
      const end = this.#starts[key + 1] as number
      const reads = this.#sums[key * 3] as number
      const writes = this.#sums[key * 3 + 1] as number
      const bytes = this.#sums[key * 3 + 2] as number
      const scale = this.#sample(reads + writes || this.#step / 2)
      if (scale > 0) {
        const to = this.#starts[this.#size] as number
        this.#keys.copyWithin(to, start, end)
        this.#count(
          this.#hashes[key] as number,
          to + end - start,
          reads * scale,
          writes * scale,
          bytes * scale,
        )
      }
      start = end
    }
  }

  #clear(): void {
    if (this.#size > 0) this.#index.fill(0)
    this.#size = 0
  }

  #columns(share: number[]): Counts {
    const count = share.length
    const lengths = new Uint32Array(count)
    const [reads, writes, bytes] = [new Uint32Array(count), new Uint32Array(count), new Uint32Array(count)]
    let total = 0
    share.forEach((key, row) => {
      lengths[row] = (this.#starts[key + 1] as number) - (this.#starts[key] as number)
      total += lengths[row]
      reads[row] = Math.min(this.#sums[key * 3] as number, MAX_COUNT)
      writes[row] = Math.min(this.#sums[key * 3 + 1] as number, MAX_COUNT)
      bytes[row] = Math.min(this.#sums[key * 3 + 2] as number, MAX_COUNT)
    })
    const keys = Buffer.allocUnsafe(total)
    if (count === this.#size) this.#keys.copy(keys, 0, 0, total)
    else {
      let to = 0
      for (const key of share) {
        const end = this.#starts[key + 1] as number
        for (let from = this.#starts[key] as number; from < end; from++)
          keys[to++] = this.#keys[from] as number
      }
    }
    return { step: this.#step, count, lengths, keys, reads, writes, bytes }
  }
}
