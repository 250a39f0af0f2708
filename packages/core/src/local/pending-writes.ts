import { YoungMap } from '../base/young-map.js'

interface Pending {
  writes: number
  /** The era in which the oldest of them began. */
  readonly era: number
  waiters: (() => void)[] | undefined
}

/** The writes through `cache.client` that Redis has not answered yet, by key. Undefined stands for every key. */
export class PendingWrites {
  readonly #byName = new YoungMap<string | undefined, Pending>()
  #era = 0

  begin(name: string | undefined): void {
    const pending = this.#byName.get(name)
    if (pending) pending.writes++
    else this.#byName.set(name, { writes: 1, era: this.#era, waiters: undefined })
  }

  end(name: string | undefined): void {
    const pending = this.#byName.get(name)
    if (pending === undefined || --pending.writes > 0) return
    this.#byName.delete(name)
    for (const wake of pending.waiters ?? []) wake()
  }

  has(name: string): boolean {
    return this.#byName.size > 0 && this.#find(name) !== undefined
  }

  /** The caller's connection has changed. Under some options, ioredis never settles what was sent on the old one. */
  newEra(): void {
    this.#era++
  }

  /** Whether the key's pending writes were all sent on the current connection, and so are sure to end. */
  willEnd(name: string): boolean {
    return this.#find(name)?.era === this.#era
  }

  /** Resolves once the writes that hold the key up now have ended. Others may have begun by then. */
  ended(name: string): Promise<void> {
    const pending = this.#find(name)
    return new Promise((resolve) => {
      if (pending === undefined) resolve()
      else if (pending.waiters) pending.waiters.push(resolve)
      else pending.waiters = [resolve]
    })
  }

  #find(name: string): Pending | undefined {
    return this.#byName.get(undefined) ?? this.#byName.get(name)
  }
}
