import type { ReadAs } from '../base/views.js'

const WAYS = ['client', 'entry', 'record'] as const
/** What is left of older counts after each second that brings news. */
const FADE = 0.25
/** A single read is forgotten after three such seconds. */
const LEAST = 0.05

/** How a hot key has been read lately. Without news it stays as it is, so a key that is cooling keeps it. */
export class ReadMix {
  /** Null until an instance has told. */
  shares: ReadAs | null = null
  readonly #counts: ReadAs = { client: 0, entry: 0, record: 0 }
  #hasNews = false

  add(counts: ReadAs): void {
    for (const way of WAYS) this.#counts[way] += counts[way]
    this.#hasNews = true
    if (!this.shares) this.#share()
  }

  /** Call once a second. */
  sample(): void {
    if (!this.#hasNews) return
    this.#hasNews = false
    this.#share()
    const counts = this.#counts
    for (const way of WAYS) counts[way] = counts[way] * FADE < LEAST ? 0 : counts[way] * FADE
  }

  #share(): void {
    const { client, entry, record } = this.#counts
    const total = client + entry + record
    const shareOf = (count: number) => Number((count / total).toPrecision(3))
    if (total > 0) this.shares = { client: shareOf(client), entry: shareOf(entry), record: shareOf(record) }
  }
}
