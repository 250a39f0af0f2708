import type { Row } from '../../mapping/spelling.js'
import type { Feed } from '../source.js'

const MAX_HELD_CHANGES = 100
const MAX_PREPARED = 1000

interface Held {
  changes: Parameters<Feed['change']>[]
  /** Those with more changes than are held. */
  tables: Set<string>
}

/**
 * An XA transaction's rows are logged when it is prepared, and become visible at an XA COMMIT that
 * names none. MariaDB and MySQL both say XA END after the rows, so each group's changes are held in
 * case it does, and fed again at the commit.
 */
export class XaTransactions {
  readonly #feed: Feed
  readonly #prepared = new Map<string, Held>()
  #current: Held = { changes: [], tables: new Set() }

  constructor(feed: Feed) {
    this.#feed = feed
  }

  begin(): void {
    this.#current = { changes: [], tables: new Set() }
  }

  change(table: string, before: Row | undefined, after: Row | undefined): void {
    const { changes, tables } = this.#current
    if (changes.length < MAX_HELD_CHANGES) changes.push([table, before, after])
    else tables.add(table)
    this.#feed.change(table, before, after)
  }

  retire(table: string, reason: string, mayAdd: boolean): void {
    this.#current.tables.add(table)
    this.#feed.retire(table, reason, mayAdd)
  }

  prepare(xid: string): void {
    this.#prepared.set(xid, this.#current)
    // A one-phase commit leaves its entry behind. The oldest goes first.
    if (this.#prepared.size > MAX_PREPARED) this.forget(this.#prepared.keys().next().value as string)
  }

  forget(xid: string): void {
    this.#prepared.delete(xid)
  }

  /** Returns whether the transaction was known. */
  commit(xid: string): boolean {
    const held = this.#prepared.get(xid)
    for (const change of held?.changes ?? []) this.#feed.change(...change)
    for (const table of held?.tables ?? [])
      this.#feed.retire(table, 'a large XA transaction was committed', true)
    return this.#prepared.delete(xid)
  }
}
