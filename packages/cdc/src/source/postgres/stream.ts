import { withDeadline } from 'hotkeep/protocol'
import type pg from 'pg'
import { LogicalReplicationService, type Pgoutput } from 'pg-logical-replication'
import { poll } from '../../base/wait.js'
import type { Row } from '../../mapping/spelling.js'
import { type Feed, Gap, type Mark, type Stream } from '../source.js'
import { TextPlugin } from './plugin.js'
import { formatLsn, parseLsn, type Query } from './sql.js'
import type { MappedTable } from './tables.js'

/** The server cannot decode from here, however often it is asked: the WAL or the publication is gone. */
const UNREADABLE = ['58P01', '42704', '55000', '22021', '22P05']

interface Start {
  name: string
  query: Query
  tables: MappedTable[]
  mark: Mark
  feed: Feed
}

export class WalStream implements Stream {
  readonly #service: LogicalReplicationService
  readonly #plugin: TextPlugin
  readonly #query: Query
  readonly #feed: Feed
  /** By the oid of each relation. */
  readonly #tables = new Map<number, string[]>()
  #mark: Mark
  /** The transaction being read. */
  #xid: number | undefined
  /** Those fed since the last wait for visibility. */
  #unseen = new Set<number>()
  #isClosed = false

  constructor(login: pg.ClientConfig, { name, query, tables, mark, feed }: Start) {
    this.#query = query
    this.#feed = feed
    this.#mark = mark
    for (const { mapped, relations } of tables) {
      for (const { oid } of relations) this.#tables.set(oid, [...(this.#tables.get(oid) ?? []), mapped])
    }
    const fail = (error: Error & { code?: string }) =>
      feed.fail(
        UNREADABLE.includes(error.code ?? '') ? new Gap(`the WAL cannot be read (${error.message})`) : error,
      )
    this.#plugin = new TextPlugin(name, (error) => feed.fail(new Gap(`the WAL cannot be read (${error})`)))
    // Left to itself, the library acknowledges whatever it has received.
    this.#service = new LogicalReplicationService(login, { acknowledge: { auto: false, timeoutSeconds: 0 } })
    this.#service.on('error', fail)
    this.#service.on('start', () => {
      if (this.#isClosed) void this.close()
      this.#plugin.socket?.on('data', () => feed.heard())
    })
    this.#service.on('data', (_: string, message: Pgoutput.Message) => this.#take(message))
    // Without this, changes to other tables would pile up behind the slot.
    this.#service.on('heartbeat', (lsn: string) => {
      if (this.#xid === undefined) this.#advance(lsn)
    })
    this.#service
      .subscribe(this.#plugin, name, formatLsn(mark.position))
      .then(() => fail(new Error('the server ended the stream')), fail)
  }

  /** A commit is in the WAL before it leaves the snapshots of others; with a synchronous standby, long before. */
  async whenVisible(signal: AbortSignal): Promise<void> {
    let waiting = [...this.#unseen]
    this.#unseen = new Set()
    if (waiting.length === 0) return
    await poll(async () => {
      const [row] = await this.#query<{ snapshot: string }>('SELECT pg_current_snapshot() AS snapshot')
      // The stream gives only the low 32 bits of an id, so they compare around a circle.
      const [, next = 0, ...running] = (row?.snapshot.match(/\d+/g) ?? []).map((id) =>
        Number(BigInt.asIntN(32, BigInt(id))),
      )
      waiting = waiting.filter((xid) => ((xid - next) | 0) >= 0 || running.includes(xid))
      return waiting.length === 0
    }, signal)
  }

  pause(): void {
    this.#plugin.socket?.pause()
  }

  resume(): void {
    this.#plugin.socket?.resume()
  }

  /** The library adds 1, which would skip a commit that begins exactly at the mark. The reply shows the link alive. */
  confirm({ position }: Mark): void {
    void this.#service.acknowledge(formatLsn(position - 1n), true)
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await withDeadline(this.#service.stop(), 1000, 'Closing').catch(() => {})
    this.#plugin.socket?.destroy()
  }

  #take(message: Pgoutput.Message): void {
    if (message.tag === 'insert') this.#change(message.relation, undefined, message.new)
    else if (message.tag === 'delete')
      this.#change(message.relation, message.old ?? message.key ?? {}, undefined)
    else if (message.tag === 'update') {
      // With neither old values nor an old key, the key is as it was, and nothing else is known.
      const { relation, old, key, new: after } = message
      const before = old ?? key ?? {}
      if (!old && !key) for (const column of relation.keyColumns) before[column] = after[column]
      this.#change(relation, before, after)
    } else if (message.tag === 'begin') {
      this.#xid = message.xid
      this.#feed.committedAt(Number(message.commitTime) / 1000)
    } else if (message.tag === 'commit') {
      this.#xid = undefined
      this.#advance(message.commitEndLsn)
    } else if (message.tag === 'truncate') {
      for (const table of message.relations.flatMap((relation) => this.#touch(relation))) {
        this.#feed.retire(table, 'it was truncated', false)
      }
    }
  }

  #change(relation: Pgoutput.MessageRelation, before: Row | undefined, after: Row | undefined): void {
    for (const table of this.#touch(relation)) this.#feed.change(table, before, after)
  }

  #touch({ relationOid }: Pgoutput.MessageRelation): string[] {
    const tables = this.#tables.get(relationOid >>> 0)
    if (tables && this.#xid !== undefined) this.#unseen.add(this.#xid)
    return tables ?? []
  }

  #advance(lsn: string | null): void {
    const position = parseLsn(lsn)
    if (position <= this.#mark.position) return
    this.#mark = { log: this.#mark.log, position }
    this.#feed.advance(this.#mark)
  }
}
