import type { LocalTier } from '../local/tier.js'

/**
 * The missing keys that are held from one Cluster node. While its slot migrates, such a key is created
 * on another node and nothing is announced, so no fence can wait for the news: it drops them instead.
 */
export class Absences {
  /** Goes up with each `drop`. A fill that sees it change must not hold a missing key. */
  generation = 0
  /** When each copy ends, soonest first or nearly so. */
  readonly #names = new Map<string, number>()

  add(name: string, expiresAt: number, now: number): void {
    const earlier = this.#names.get(name) ?? 0
    this.#names.delete(name)
    for (const [oldest, end] of this.#names) {
      if (end > now) break
      this.#names.delete(oldest)
    }
    this.#names.set(name, Math.max(earlier, expiresAt))
  }

  drop(tier: LocalTier): void {
    this.generation++
    for (const name of this.#names.keys()) tier.drop(name)
    this.#names.clear()
  }
}
