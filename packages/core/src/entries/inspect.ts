import type { Codec } from '../codec/codec.js'
import type { Closing } from './closing.js'
import { redisFailure } from './errors.js'
import { Look } from './look.js'
import type { EntryStore } from './store/store.js'
import { canStandIn } from './stored.js'
import type { Journal } from './write/journal.js'
import type { KeyStates } from './write/key-states.js'

/** An entry as Redis holds it. */
export interface StoredEntry {
  key: string
  value: unknown
  /** Differs for each write of this key, so two reads can tell whether it was rewritten between them. */
  writeId: string
  /** Milliseconds since it was stored. */
  ageMs: number
}

/** Shows what a read would find in Redis. It loads nothing, counts nothing and makes no copy. */
export class Inspector {
  readonly #store: EntryStore
  readonly #states: KeyStates
  readonly #journal: Pick<Journal, 'watch'>
  readonly #codec: Codec
  readonly #closing: Closing

  constructor(
    store: EntryStore,
    states: KeyStates,
    journal: Pick<Journal, 'watch'>,
    codec: Codec,
    closing: Closing,
  ) {
    this.#store = store
    this.#states = states
    this.#journal = journal
    this.#codec = codec
    this.#closing = closing
  }

  async peek(keys: string[]): Promise<(StoredEntry | undefined)[]> {
    const { prefix, lookup, commands } = this.#store
    this.#closing.checkOpen()
    const looks = keys.map((key) => new Look(key, prefix + key, []))
    await Promise.all([this.#journal.watch(), this.#states.before(looks)])
    return (await lookup.read(looks, () => looks)).map((look) => {
      const { key, entry, failure } = look
      if (failure) throw redisFailure('read an entry', failure)
      const now = commands.now(look.name)
      if (!entry || !canStandIn(entry, now, 0)) return undefined
      try {
        const ageMs = Math.max(0, Math.round(now - entry.storedAt))
        return { key, value: this.#codec.decode(entry.payload), writeId: entry.id, ageMs }
      } catch (error) {
        return void lookup.discard(look, error)
      }
    })
  }

  async *list(keyPrefix: string): AsyncGenerator<StoredEntry> {
    const { prefix } = this.#store
    const pages = this.#store.scan(prefix + keyPrefix)
    for (;;) {
      this.#closing.checkOpen()
      const page = await pages.next().catch((error: unknown) => {
        throw redisFailure('list the entries', error)
      })
      if (page.done) return
      for (const entry of await this.peek(page.value.map((name) => name.slice(prefix.length))))
        if (entry) yield entry
    }
  }
}
