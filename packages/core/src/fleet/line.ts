import type { Redis } from 'ioredis'
import { closeConnection, type RedisNode } from '../redis/connection.js'
import { isDenial } from '../redis/refusal.js'

/** The owner calls `tick` this often. Time is counted in ticks, so a stalled event loop is no outage. */
export const TICK_MS = 250

const QUIET_TICKS = 20
const SILENT_TICKS = 20
const MAX_RETRY_TICKS = 8
export const DENIED_RETRY_TICKS = 120

/** Unanswered bytes at which further commands are refused: nothing queues without bound. */
const MAX_PENDING_BYTES = 8 << 20

export interface LineOptions {
  name: string
  /** The node to be connected to. Undefined closes the line. */
  pick(): RedisNode | undefined
  /** Runs on each new connection before any command. */
  prepare?(connection: Redis): Promise<unknown>
  onReady?(): void
  onFailure?(error: unknown): void
}

/** One connection that follows a node, and is replaced when it breaks or goes silent. */
export class Line {
  readonly #options: LineOptions
  #node: RedisNode | undefined
  #connection: Redis | undefined
  #opened: Promise<unknown> = Promise.resolve()
  #ready = false
  #pendingBytes = 0
  #quietTicks = 0
  #failures = 0
  #retryTicks = 0

  constructor(options: LineOptions) {
    this.#options = options
  }

  get ready(): boolean {
    return this.#ready
  }

  /** Connects, moves or closes, as `pick` now wants. */
  follow(): void {
    const node = this.#options.pick()
    if (node !== this.#node) {
      this.close()
      this.#node = node
      this.#retryTicks = 0
    }
    if (node && !this.#connection && this.#retryTicks === 0) this.#open(node)
  }

  tick(): void {
    if (this.#retryTicks > 0) this.#retryTicks--
    if (this.#connection) this.#quietTicks++
    if (this.#quietTicks === QUIET_TICKS && this.#ready) this.run(0, (redis) => redis.ping())?.catch(() => {})
    if (this.#quietTicks > QUIET_TICKS + SILENT_TICKS) this.#fail(new Error('Redis does not answer'))
    this.follow()
  }

  /** Something has arrived, so the connection lives. */
  heard(): void {
    this.#quietTicks = 0
  }

  /** Runs `command` now, or once the connection is open. Undefined if there is none, or it is backed up. */
  run<T>(bytes: number, command: (connection: Redis) => Promise<T>): Promise<T> | undefined {
    const connection = this.#connection
    if (!connection || this.#pendingBytes > MAX_PENDING_BYTES) return undefined
    // A waiting command takes memory beyond its own bytes.
    const weight = bytes + 512
    this.#pendingBytes += weight
    const reply = this.#ready ? command(connection) : this.#opened.then(() => command(connection))
    const settle = () => {
      this.#pendingBytes -= weight
      if (connection === this.#connection) this.heard()
    }
    reply.then(settle, settle)
    return reply
  }

  close(): void {
    const connection = this.#connection
    this.#connection = undefined
    this.#ready = false
    this.#quietTicks = 0
    if (connection) closeConnection(connection)
  }

  #open(node: RedisNode): void {
    // RESP2 delivers messages in the same way on every ioredis and server. The fleet spans dbs and prefixes.
    const connection = node.connect(this.#options.name, { protocol: 2, keyPrefix: '', db: 0 })
    const isCurrent = () => connection === this.#connection
    this.#connection = connection
    connection.once('end', () => isCurrent() && this.#fail(new Error('The connection was closed')))
    this.#opened = connection.connect().then(() => this.#options.prepare?.(connection))
    this.#opened.then(
      () => {
        if (!isCurrent()) return
        this.#ready = true
        this.#failures = 0
        this.#options.onReady?.()
      },
      (error) => isCurrent() && this.#fail(error),
    )
  }

  #fail(error: unknown): void {
    this.close()
    this.#retryTicks = isDenial(error) ? DENIED_RETRY_TICKS : Math.min(++this.#failures, MAX_RETRY_TICKS)
    this.#options.onFailure?.(error)
  }
}
