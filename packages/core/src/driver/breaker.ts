import type { Clock } from '../base/clock.js'
import { withDeadline } from '../base/deadline.js'
import { HotkeepError } from '../base/errors.js'
import { wallTime } from '../base/platform.js'
import type { Argument } from '../base/script.js'
import { Connection } from './connection.js'
import { type Identity, identify } from './identity.js'
import type { RedisNode } from './node.js'
import { Reconnector } from './reconnect.js'
import { isReplyError } from './refusal.js'
import type { Sharding } from './sharding.js'

const BACKOFF = { firstMs: 50, lastMs: 500 }
/** No caller waits for a background reconnect, so it can be given time for a slow handshake. */
const PROBE_TIMEOUT_MS = 2000
const CLOCK_SAMPLE_MS = 1000
/** The shortest `timeout` after which Redis can be set to close an idle connection. */
const IDLE_MS = 1000
/** A command with this many arguments is written at once, without waiting to be batched with others. */
const ARGS_PER_PACKET = 32
/** How long commands use the link's connection before the breaker tries to open its own again. */
const BORROW_MS = 10_000

export interface BreakerOptions {
  clock: Clock
  timeoutMs: number
  sharding: Sharding
  link(): Connection | undefined
  /** How long a connection may take to open while a caller waits for it. */
  connectTimeoutMs(): number
  /** Called when a new connection's server has identified itself, before any later reply is processed. */
  onServer(server: Identity): void
  /** Called for each failed attempt; `first` when the breaker has just opened. */
  onOutage(error: HotkeepError, first: boolean): void
}

export function unavailable(reason: string): HotkeepError {
  return new HotkeepError('REDIS_UNAVAILABLE', `Redis is unavailable: ${reason}`)
}

/**
 * The connection for the SDK's commands to one node, behind a circuit breaker. While the breaker is open, commands
 * fail at once and reconnecting happens in the background, so no caller waits for an attempt. If the server refuses
 * a new connection, as at `maxclients`, commands borrow the link's connection instead.
 */
export class Breaker {
  /** Why the breaker is open, if it is. */
  outage: HotkeepError | undefined
  /**
   * The node's clock minus the local one, in milliseconds. It errs on the high side, so no entry looks fresher than
   * it is.
   */
  offset: number
  /** The server that the connection has reached, once INFO has answered. */
  server: Identity | undefined
  readonly #node: RedisNode
  readonly #options: BreakerOptions
  readonly #connections = new Reconnector(() => this.#open(), BACKOFF)
  #identifying: Promise<void> | undefined
  #isAnswered = false
  #sampleAt = 0
  #usedAt = 0
  /** True from the first command after an idle period until the server has shown that the connection is still open. */
  #mayBeClosed = false
  #borrowed: { connection: Connection; until: number; unanswered: number } | undefined

  constructor(node: RedisNode, options: BreakerOptions) {
    this.#node = node
    this.#options = options
    this.offset = wallTime() - options.clock.now()
  }

  /** Rejects with Redis's own error, or with `REDIS_UNAVAILABLE`. */
  send(name: string, args: readonly Argument[]): Promise<unknown> {
    if (this.outage) return Promise.reject(this.outage)
    const connection = this.#connect()
    const isProven = this.syncClock(true)
    const reply = new Promise((resolve, reject) => {
      connection.post(name, args, resolve, (error) =>
        reject(connection.isOpen && isReplyError(error) ? error : this.#unavailable(error)),
      )
      if (args.length >= ARGS_PER_PACKET) connection.flush()
    })
    if (this.#borrowed) return this.#watchBorrowed(this.#borrowed, reply)
    if (isProven && !this.#mayBeClosed) return reply
    // The command is sent again if the server refused a new connection, or closed an idle one as it was on its way.
    // A cut in the network looks like the latter, so it may have run: the SDK's commands are safe to run twice.
    return reply.catch((error) => {
      const wasClosed = this.#mayBeClosed && !connection.isOpen && !this.#node.gone
      return (isProven ? wasClosed : this.#borrowed) ? this.send(name, args) : Promise.reject(error)
    })
  }

  /**
   * Connects, and resolves when the server has been identified or that has failed. Undefined if there is nothing to
   * wait for.
   */
  open(): Promise<unknown> | undefined {
    if (this.outage) return undefined
    this.#connect()
    return this.#identifying
  }

  /**
   * Returns whether the node has answered on a connection that is still open, and refreshes `offset` if that is
   * due.
   */
  syncClock(isSending = false): boolean {
    const connection = this.#connections.current
    if (!connection?.isOpen || !this.#isAnswered) return false
    const now = this.#options.clock.now()
    if (now >= this.#sampleAt) {
      this.#mayBeClosed = now - this.#usedAt >= IDLE_MS
      this.#sampleClock(connection)
    }
    if (isSending) this.#usedAt = now
    return true
  }

  close(): void {
    this.#mayBeClosed = false
    const connection = this.#connections.stop()
    if (!this.#borrowed) connection?.close()
    this.#borrowed = undefined
  }

  #connect(): Connection {
    const borrowed = this.#borrowed
    const isDue = borrowed?.unanswered === 0 && this.#options.clock.now() >= borrowed.until
    if (isDue || borrowed?.connection.isOpen === false) this.close()
    return this.#connections.connect() as Connection
  }

  /** Applies the command timeout to a command on the link's connection, whose own timeout is longer. */
  #watchBorrowed(borrowed: { unanswered: number }, reply: Promise<unknown>): Promise<unknown> {
    borrowed.unanswered++
    return withDeadline(reply, this.#options.timeoutMs, 'A command')
      .catch((error: HotkeepError) => {
        if (error.code !== 'TIMEOUT') throw error
        if (this.#borrowed === borrowed) {
          this.close()
          this.#onEnd(error)
        }
        throw this.#unavailable(error)
      })
      .finally(() => borrowed.unanswered--)
  }

  #open(): Connection {
    const { timeoutMs, connectTimeoutMs, sharding } = this.#options
    const connection =
      this.#borrowed?.connection ??
      new Connection(this.#node, {
        name: 'commands',
        timeoutMs,
        connectTimeoutMs: this.outage ? Math.max(PROBE_TIMEOUT_MS, timeoutMs) : connectTimeoutMs(),
        onEnd: (error) => this.#onEnd(error),
      })
    this.#isAnswered = false
    this.#sampleClock(connection)
    const identified = (server?: Identity) => {
      if (this.#identifying !== identifying) return
      this.server = server
      this.#identifying = undefined
      if (server) this.#options.onServer(server)
    }
    const identifying: Promise<void> = identify(connection).then(identified, () => identified())
    sharding.learn(this.#node, connection).catch(() => {})
    this.#identifying = identifying
    this.server = undefined
    return connection
  }

  /**
   * Opens the breaker if the connection timed out or never worked. If a working one was closed, the next command
   * just reconnects.
   */
  #onEnd(error: Error): void {
    const isSilent = (error as HotkeepError).code === 'TIMEOUT'
    if ((this.#isAnswered && !isSilent) || this.#node.gone) return void this.#connections.stop()
    const link = this.#options.link()
    if (link?.isOpen && !isSilent) {
      this.#connections.stop()
      this.#borrowed = { connection: link, until: this.#options.clock.now() + BORROW_MS, unanswered: 0 }
      this.outage = undefined
      return void this.#connections.connect()
    }
    const first = !this.outage
    this.outage = this.#unavailable(error)
    this.#connections.failed()
    this.#options.onOutage(this.outage, first)
  }

  #unavailable({ message }: Error): HotkeepError {
    return unavailable(`${this.#node.address}: ${message}`)
  }

  /**
   * Sends TIME to update `offset`, since entries' ages are measured on Redis's clock. Any reply, even an error,
   * also closes the breaker.
   */
  #sampleClock(connection: Connection): void {
    const { clock } = this.#options
    const sentAt = clock.now()
    const answered = () => {
      if (!connection.isOpen) return
      this.#isAnswered = true
      this.#mayBeClosed = false
      this.outage = undefined
      this.#connections.succeeded()
    }
    const onTime = (reply: unknown) => {
      const [seconds, micros] = reply as [Buffer, Buffer]
      const offset = Number(seconds) * 1000 + Number(micros) / 1000 - sentAt
      // The true offset is at most one round trip below this sample. An older estimate in that range is closer, so
      // it is kept.
      const isTighter = this.offset <= offset && this.offset >= offset - (clock.now() - sentAt) - 2
      if (!this.#isAnswered || !isTighter) this.offset = offset
      // The first sample's round trip includes connecting, so another is taken at the next command.
      if (!this.#isAnswered) this.#sampleAt = 0
      answered()
    }
    this.#sampleAt = sentAt + CLOCK_SAMPLE_MS
    this.#usedAt = sentAt
    connection.post('time', [], onTime, answered)
  }
}
