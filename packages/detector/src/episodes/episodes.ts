import type { HotKeyView, KeyName } from '../base/views.js'

export const MAX_EPISODES = 5000
const KEPT_NEWEST = 2500
const KEPT_HOTTEST = 1500

/** A stretch of time for which a key was listed. */
export interface Episode extends KeyName, Pick<HotKeyView, 'since' | 'peakReads' | 'history' | 'obstacle'> {
  until: number
  /** The pattern of the rule that applied at the end, or else at the start. */
  rule: string | null
}

const idOf = ({ app, db, keyPrefix, key }: KeyName) => JSON.stringify([app, db, keyPrefix, key])

/**
 * The keys that were hot, of all apps. When it is full it keeps the newest and the hottest, so that
 * a crowd of barely hot keys cannot wash out the spike that somebody will ask about tomorrow.
 */
export class Episodes {
  /** Oldest first. */
  #episodes: Episode[]
  /** How the keys that are listed now began. An app's own rules leave with its instances, before its keys cool. */
  readonly #beginnings = new Map<string, Pick<HotKeyView, 'rule' | 'obstacle'>>()

  constructor(past: Episode[] = []) {
    this.#episodes = past
  }

  begin(view: HotKeyView): void {
    if (view.rule) this.#beginnings.set(idOf(view), { rule: view.rule, obstacle: view.obstacle })
  }

  add(view: HotKeyView, until: number): void {
    const { app, db, keyPrefix, key, since, peakReads, history } = view
    const treated = view.rule ? view : (this.#beginnings.get(idOf(view)) ?? view)
    const rule = treated.rule?.match ?? null
    // How a key is read is learnt only after it has begun.
    const learnt = view.obstacle === 'no rule' ? null : view.obstacle
    const obstacle = treated.obstacle === 'unknown' ? learnt : treated.obstacle
    this.#beginnings.delete(idOf(view))
    if (this.#episodes.length >= MAX_EPISODES) this.#makeRoom()
    this.#episodes.push({ app, db, keyPrefix, key, since, until, peakReads, history, obstacle, rule })
  }

  /** Oldest first. */
  all(): readonly Episode[] {
    return this.#episodes
  }

  /** Newest first. */
  of(app: string): Episode[] {
    return this.#episodes.filter((episode) => episode.app === app).reverse()
  }

  apps(): Set<string> {
    return new Set(this.#episodes.map(({ app }) => app))
  }

  #makeRoom(): void {
    const older = this.#episodes.slice(0, -KEPT_NEWEST)
    const hottest = new Set(older.toSorted((a, b) => b.peakReads - a.peakReads).slice(0, KEPT_HOTTEST))
    this.#episodes = [...older.filter((each) => hottest.has(each)), ...this.#episodes.slice(-KEPT_NEWEST)]
  }
}
