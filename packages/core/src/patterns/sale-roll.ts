import { systemClock } from '../base/clock.js'
import { HotkeepError } from '../base/errors.js'
import type { Client } from '../driver/client.js'
import { changes } from './sale-scripts.js'

/** A script's reply, unless it says that there is no sale. */
export function whenOpen<Reply>(reply: Reply | null): Reply {
  if (reply !== null) return reply
  throw new HotkeepError(
    'SALE_NOT_OPEN',
    'There is no sale of this name in Redis. Call open({ stock }) first',
  )
}

/** A sale's winners as the process knows them. Catching up reads only what is new. */
export class Roll {
  /** By user, in order of arrival. */
  readonly positions = new Map<string, number>()
  readonly #redis: Client
  readonly #key: string
  #id = ''
  #wins = 0
  #returns = 0
  #lastWinner = ''

  constructor(redis: Client, key: string) {
    this.#redis = redis
    this.#key = key
  }

  /**
   * Resolves when the roll is what Redis had, with `left` places free, at a moment after `askedAt`. Calls
   * must not overlap. `onPartial` is called before the roll holds a state that Redis never had.
   */
  async catchUp(onPartial?: () => void): Promise<{ left: number; askedAt: number }> {
    for (;;) {
      const askedAt = systemClock.now()
      const known = [this.#id, this.#wins, this.#returns, this.#lastWinner]
      const [id, left, more, wins, returns] = whenOpen(await changes(this.#redis, [this.#key], known))
      if (Number(more) > 0) onPartial?.()
      if (id !== this.#id) {
        this.positions.clear()
        this.#id = id
        this.#wins = this.#returns = 0
      }
      for (const user of wins) this.positions.set(user, ++this.#wins)
      for (const user of returns) this.positions.delete(user)
      this.#returns += returns.length
      this.#lastWinner = wins.at(-1) ?? this.#lastWinner
      if (Number(more) === 0) return { left: Number(left), askedAt }
    }
  }
}
