/** A token this long cannot be found by guessing, so it is let in even from where others guess. */
export const STRONG_TOKEN = 32
export const MAX_GUESSES = 10
const PERIOD_MS = 60_000
/** With more addresses than this guessing, all count as having run out. */
const MAX_ADDRESSES = 1000

/**
 * The wrong tokens that each address has sent in this minute. Only different ones count: a scraper
 * or a tab that repeats an old token learns nothing, and must not lock out those behind the same proxy.
 */
export class Guesses {
  readonly #byAddress = new Map<string, Set<string>>()
  #periodEnd = 0

  /** Seconds until the address may guess again; 0 if it may now. */
  waitOf(address: string, now: number): number {
    const made = this.#byAddress.get(address)?.size ?? 0
    const hasRunOut = made >= MAX_GUESSES || this.#byAddress.size >= MAX_ADDRESSES
    return hasRunOut ? Math.max(Math.ceil((this.#periodEnd - now) / 1000), 0) : 0
  }

  /** Call only where `waitOf` gave 0. */
  add(address: string, guess: string, now: number): void {
    if (now >= this.#periodEnd) {
      this.#byAddress.clear()
      this.#periodEnd = now + PERIOD_MS
    }
    this.#byAddress.set(address, (this.#byAddress.get(address) ?? new Set<string>()).add(guess))
  }
}
