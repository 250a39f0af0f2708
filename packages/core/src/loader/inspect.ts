import { redisFailure } from './errors.js'
import { RESERVED } from './keys.js'
import { Look, lookUp } from './lookup.js'
import type { Parts } from './parts.js'

/** An entry as Redis holds it. */
export interface StoredEntry {
  key: string
  value: unknown
  /** Differs for each write of this key, so two reads can tell whether it was rewritten between them. */
  writeId: string
  /** Milliseconds since it was stored. */
  ageMs: number
}

/** What a read would find in Redis. It loads nothing, counts nothing and makes no copy. */
export async function peekAll(parts: Parts, keys: string[]): Promise<(StoredEntry | undefined)[]> {
  parts.checkOpen()
  const looks = keys.map((key) => new Look(parts, key, []))
  return (await lookUp(parts, looks, () => looks)).map((look) => {
    const { key, entry, failure } = look
    if (failure) throw redisFailure('read an entry', failure)
    const now = parts.commands.now(look.name)
    if (!entry?.hasValue || now >= entry.expiresAt) return undefined
    try {
      const ageMs = Math.max(0, Math.round(now - entry.storedAt))
      return { key, value: parts.codec.decode(entry.payload), writeId: entry.id, ageMs }
    } catch (error) {
      return void look.discard(parts, error)
    }
  })
}

/** The names of the entries and claims that start with `prefix`, a page at a time. */
export async function* scanNames({ commands, prefix: own }: Parts, prefix: string): AsyncGenerator<string[]> {
  for await (const names of commands.scan(prefix))
    yield names.filter((name) => !name.startsWith(own + RESERVED))
}

export async function* listEntries(parts: Parts, keyPrefix: string): AsyncGenerator<StoredEntry> {
  const pages = scanNames(parts, parts.prefix + keyPrefix)
  for (;;) {
    parts.checkOpen()
    const page = await pages.next().catch((error: unknown) => {
      throw redisFailure('list the entries', error)
    })
    if (page.done) return
    const keys = page.value.map((name) => name.slice(parts.prefix.length))
    for (const entry of await peekAll(parts, keys)) if (entry) yield entry
  }
}
