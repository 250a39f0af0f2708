import { Sketch } from './sketch.js'

// The account is kept in Redis commands. A read that is answered here saves one, and a fill adds one, its PTTL.

/** Paid when the copy is made, so that a tier with room can fill long before its copies have been read. */
const DEPOSIT = 1 / 32
/** The share of refused reads that are let through anyway, to find out whether copies would pay again. */
const TRIAL_SHARE = 1 / 16
/** Enough for 512 copies before the first hit. */
const OPENING_CREDIT = 16
/** Small, so that the account follows a change of workload within a few hundred reads. */
const MOST_CREDIT = 256
/** How far keys that were missed before may overdraw it. */
const MOST_DEBT = 32
/** A miss counts as a repeat if the one before it was within this many misses for each place in the tier. */
const MEMORY_PER_PLACE = 2

/**
 * Decides which misses become copies. Every miss does, as in an LRU, for as long as copies repay their fills with
 * hits. When they do not, as in a scan or where writes outnumber reads, only repeats do, and then only trials.
 *
 * Each copy that ends is charged one command, and each read that is answered here earns one. So over time Redis
 * gets at most 1 + `TRIAL_SHARE` times the commands that a plain client would send, whatever the workload.
 */
export class Admission {
  #credit = OPENING_CREDIT
  /** Also the ghost queue of the tier's eviction. Its clock is the number of misses, so it suits any pace. */
  readonly #missed: Sketch
  readonly #memory: number
  #misses = 0

  constructor(maxEntries: number, seed: number) {
    this.#memory = MEMORY_PER_PLACE * maxEntries
    // Four keys to a bucket, and 1 MiB at most.
    this.#missed = new Sketch(seed, 2 ** Math.min(Math.max(Math.ceil(Math.log2(this.#memory / 2)), 8), 14))
  }

  /** Whether even a read that was never missed before would be admitted. */
  get isOpen(): boolean {
    return this.#credit > 0
  }

  /** Notes a miss, and says whether the same read was missed lately. */
  isRepeat(read: string): boolean {
    return this.#missed.add(read, ++this.#misses, this.#memory) > 1
  }

  /** If so, the deposit is paid. */
  admits(isRepeat: boolean): boolean {
    if (this.#credit > (isRepeat ? -MOST_DEBT : 0)) {
      this.#credit -= DEPOSIT
      return true
    }
    this.#credit += this.#credit < -DEPOSIT ? TRIAL_SHARE : TRIAL_SHARE * DEPOSIT
    return false
  }

  /** This many reads have been answered without a command of their own. */
  earn(reads: number): void {
    this.#credit = Math.min(this.#credit + reads, MOST_CREDIT)
  }

  /** A copy has ended, or a fill has made none. */
  charge(): void {
    this.#credit = Math.max(this.#credit - 1, -2 * MOST_DEBT)
  }
}
