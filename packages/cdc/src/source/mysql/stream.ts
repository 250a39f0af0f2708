import { randomInt } from 'node:crypto'
import type { Socket } from 'node:net'
import ZongJi from '@vlasky/zongji'
import { type Feed, Gap, type Mark, type Stream } from '../source.js'
import { BinlogEvents } from './events.js'
import { placeOf } from './position.js'
import type { Server } from './server.js'
import { codeOf } from './sql.js'
import type { MappedTable } from './tables.js'
import type { Visibility } from './visibility.js'

const CANNOT_READ_BINLOG = 1236
/** A heartbeat each second shows that the link is alive, and the server must outwait back-pressure. */
const SESSION = 'SET @master_heartbeat_period = 1000000000, net_write_timeout = 3600'

interface Start {
  server: Server
  tables: MappedTable[]
  visibility: Visibility
  mark: Mark
  feed: Feed
}

export class BinlogStream implements Stream {
  readonly #reader: ZongJi
  readonly #events: BinlogEvents
  readonly #visibility: Visibility

  constructor(url: string, { server, tables, visibility, mark, feed }: Start) {
    const place = placeOf(server.baseName, mark.position)
    const reader = new ZongJi({ uri: url, dateStrings: true, jsonStrings: true })
    this.#reader = reader
    this.#events = new BinlogEvents(tables, feed, mark, place.filename)
    this.#visibility = visibility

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
    reader.start({ ...place, includeSchema, serverId: randomInt(2 ** 30, 2 ** 31) })
  }

  get #socket(): Socket | undefined {
    return (this.#reader.connection as { stream?: Socket } | null)?.stream
  }

  async whenVisible(signal: AbortSignal): Promise<void> {
    const { last } = this.#events
    if (last) await this.#visibility.of(last.position, last.thread, signal)
  }

  pause(): void {
    this.#socket?.pause()
  }

  resume(): void {
    this.#socket?.resume()
  }

  /** The server keeps its binlog for a time, whoever has read it. */
  confirm(): void {}

  async close(): Promise<void> {
    const socket = this.#socket
    const stopped = new Promise<void>((resolve) => this.#reader.once('stopped', resolve))
    this.#reader.stop()
    socket?.destroy()
    await stopped
  }
}
