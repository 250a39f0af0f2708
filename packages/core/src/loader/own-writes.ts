import type { LocalTier } from '../local/tier.js'

/**
 * This instance's sets and invalidations that are under way. A read waits for those that came before it
 * (P2) and for no later one, so a key that is written without a pause can still be read.
 */
export class OwnWrites {
  readonly #tier: LocalTier
  /** Settles once all writes to the key so far have ended. */
  readonly #pending = new Map<string, Promise<unknown>>()

  constructor(tier: LocalTier) {
    this.#tier = tier
  }

  has(name: string): boolean {
    return this.#pending.has(name)
  }

  /** The copies go at once, and again at the end, which voids the fills that began meanwhile. */
  async during(names: readonly string[], write: () => Promise<void>): Promise<void> {
    for (const name of names) this.#tier.drop(name)
    const written = write()
    const ended = written.catch(() => {})
    const marks = names.map((name) => {
      const earlier = this.#pending.get(name)
      const mark = earlier ? earlier.then(() => ended) : ended
      this.#pending.set(name, mark)
      if (earlier) void mark.then(() => this.#unmark(name, mark))
      return mark
    })
    await ended
    names.forEach((name, index) => {
      if (marks[index] === ended) this.#unmark(name, ended)
      this.#tier.drop(name)
    })
    return written
  }

  get isEmpty(): boolean {
    return this.#pending.size === 0
  }

  /** Resolves when the writes to these keys that have begun by now have ended. */
  settled(names: readonly string[]): Promise<unknown> {
    return Promise.all(new Set(names.map((name) => this.#pending.get(name))))
  }

  #unmark(name: string, mark: Promise<unknown>): void {
    if (this.#pending.get(name) === mark) this.#pending.delete(name)
  }
}
