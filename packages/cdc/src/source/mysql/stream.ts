import { randomInt } from 'node:crypto'
import type { Socket } from 'node:net'
import type ZongJi from '@vlasky/zongji'
import { type Feed, Gap, type Mark, type Stream } from '../source.js'
import { BinlogEvents } from './events.js'
import { placeOf } from './position.js'
import { createReader } from './reader.js'
import type { Server } from './server.js'
import { codeOf } from './sql.js'
import type { MappedTable } from './tables.js'
import type { Visibility } from './visibility.js'

const CANNOT_READ_BINLOG = 1236
/** Heartbeats show that the link and the file are alive, and the server must outwait back-pressure. */
const SESSION = 'SET @master_heartbeat_period = 250000000, net_write_timeout = 3600'

interface Start {
  server: Server
  tables: MappedTable[]
  visibility: Visibility
  head(): Promise<bigint>
  mark: Mark
  feed: Feed
}

export class BinlogStream implements Stream {
  readonly #reader: ZongJi
  readonly #events: BinlogEvents
  readonly #visibility: Visibility
  readonly #head: Start['head']

  constructor(url: string, { server, tables, visibility, head, mark, feed }: Start) {
    const reader = createReader(url)
    this.#reader = reader
    this.#events = new BinlogEvents(tables, feed, mark, server)
    this.#visibility = visibility
    this.#head = head

    const includeSchema: Record<string, string[]> = Object.create(null)
    for (const { schema, name } of tables.flatMap((table) => [
      table,
      ...table.cascades.map(({ parent }) => parent),
    ])) {
      includeSchema[schema] = [...(includeSchema[schema] ?? []), name]
    }
    reader.on('ready', () => {
      reader.connection?.query(SESSION, (error) => error && feed.fail(error))
      this.#socket?.on('data', () => feed.heard())
    })
    reader.on('binlog', (event) => {
      try {
        this.#events.take(event)
      } catch (error) {
        feed.fail(error)
      }
    })
    reader.on('error', (error: Error & { fatal?: boolean }) => {
      // The event itself follows, and retires the tables.
      if (/^Server sent a (TRANSACTION_PAYLOAD|PARTIAL_UPDATE_ROWS)_EVENT/.test(error.message)) return
      const code = codeOf(error)
      const isPassing =
        code === 0 ? error.fatal || /connection/i.test(error.message) : code !== CANNOT_READ_BINLOG
      feed.fail(isPassing ? error : new Gap(`the binlog cannot be read (${error.message})`))
    })
    // The server cuts off a reader when another comes with the same id.
    reader.start({
      ...placeOf(server.baseName, mark.position),
      includeSchema,
      serverId: randomInt(2 ** 30, 2 ** 31),
    })
  }

  get #socket(): Socket | undefined {
    return (this.#reader.connection as { stream?: Socket } | null)?.stream
  }

  async whenVisible(signal: AbortSignal): Promise<void> {
    const { last } = this.#events
    if (last) await this.#visibility.of(last.position, last.thread, signal)
  }

  /** MySQL leaves a reader waiting at the end of a file that a reset has deleted, until the new one is longer. */
  async check(): Promise<void> {
    const { position } = this.#events
    if ((await this.#head()) < position) throw new Gap('the binlog was reset')
  }

  pause(): void {
    this.#socket?.pause()
  }

  resume(): void {
    this.#socket?.resume()
  }

  async close(): Promise<void> {
    const socket = this.#socket
    const stopped = new Promise<void>((resolve) => this.#reader.once('stopped', resolve))
    this.#reader.stop()
    socket?.destroy()
    await stopped
  }
}
