const SLICES = 10

/**
 * Counts events in the last `windowMs`, in ten slices and the one in progress. The oldest slice counts
 * in proportion to its overlap with the window, so the error is below that slice's count.
 */
export class RateWindow {
  readonly windowMs: number
  readonly #slices: number[] = new Array(SLICES + 1).fill(0)
  #newest = 0
  #total = 0

  constructor(windowMs: number) {
    this.windowMs = windowMs
  }

  add(now: number, amount = 1): void {
    this.#advance(now)
    ;(this.#slices[this.#newest % (SLICES + 1)] as number) += amount
    this.#total += amount
  }

  count(now: number): number {
    const progress = this.#advance(now)
    return this.#total - (this.#slices[(this.#newest + 1) % (SLICES + 1)] as number) * progress
  }

  perSecond(now: number): number {
    return (this.count(now) * 1000) / this.windowMs
  }

  /** Empties the slices that have left the window, and returns how much of the newest has passed. */
  #advance(now: number): number {
    const position = (now * SLICES) / this.windowMs
    const current = Math.floor(position)
    for (let slice = Math.max(this.#newest + 1, current - SLICES); slice <= current; slice++) {
      this.#total -= this.#slices[slice % (SLICES + 1)] as number
      this.#slices[slice % (SLICES + 1)] = 0
    }
    this.#newest = Math.max(this.#newest, current)
    return position - current
  }
}
