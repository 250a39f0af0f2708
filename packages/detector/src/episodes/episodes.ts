import type { HotKeyView, KeyName } from '../views.js'

export const MAX_EPISODES = 5000
const KEPT_NEWEST = 2500
const KEPT_HOTTEST = 1500

/** A stretch of time for which a key was listed. */
export interface Episode extends KeyName, Pick<HotKeyView, 'since' | 'peakReads' | 'history' | 'obstacle'> {
  until: number
  /** The pattern of the rule that applied at the end. */
  rule: string | null
}

/**
 * The keys that were hot, of all apps. When it is full it keeps the newest and the hottest, so that
 * a crowd of barely hot keys cannot wash out the spike that somebody will ask about tomorrow.
 */
export class Episodes {
  /** Oldest first. */
  #episodes: Episode[] = []

  add(view: HotKeyView, until: number): void {
    const { app, db, keyPrefix, key, since, peakReads, history, obstacle } = view
    const rule = view.rule?.match ?? null
    if (this.#episodes.length >= MAX_EPISODES) this.#makeRoom()
    this.#episodes.push({ app, db, keyPrefix, key, since, until, peakReads, history, obstacle, rule })
  }

  /** Newest first. */
  of(app: string): Episode[] {
    return this.#episodes.filter((episode) => episode.app === app).reverse()
  }

  #makeRoom(): void {
    const older = this.#episodes.slice(0, -KEPT_NEWEST)
    const hottest = new Set(older.toSorted((a, b) => b.peakReads - a.peakReads).slice(0, KEPT_HOTTEST))
    this.#episodes = [...older.filter((each) => hottest.has(each)), ...this.#episodes.slice(-KEPT_NEWEST)]
  }
}
