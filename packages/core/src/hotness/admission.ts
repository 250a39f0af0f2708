/** How far back admission looks: a read counts for 1/e after this long. A copy can last six times as long. */
export const MEMORY_MS = 10_000
/** A key that is read once never gets a copy. */
export const LOWEST_BAR = 2
const REVIEW_MS = 1000
/** Fewer fills than this cost too little to judge, and say too little. */
const MIN_FILLS = 20

/**
 * How often a key that is not hot must be read to be held, where no rule sets a threshold. A fill costs
 * Redis about one read and a hit saves one, so the bar rises while such copies get fewer hits than fills,
 * and sinks back once they get twice as many.
 */
export class Admission {
  /** Recent reads, as `Counter.warmth` weighs them. */
  bar = LOWEST_BAR
  hits = 0
  fills = 0
  #reviewAt = 0

  review(now: number): void {
    if (now < this.#reviewAt) return
    this.#reviewAt = now + REVIEW_MS
    if (this.fills >= MIN_FILLS && this.hits < this.fills) this.bar = Math.ceil(this.bar * 1.5)
    else if (this.fills < MIN_FILLS || this.hits > 2 * this.fills)
      this.bar = Math.max(this.bar - 1, LOWEST_BAR)
    // Halved, not cleared: a copy's hits come after its fill.
    this.hits /= 2
    this.fills /= 2
  }
}
