import type { Redis } from 'ioredis'
import type { Clock } from '../base/clock.js'
import { HotkeepError, messageOf } from '../base/errors.js'
import { Queue } from '../base/queue.js'
import type { Argument } from '../base/script.js'
import { makeCommand } from './command.js'
import { closeConnection, type RedisNode } from './connection.js'
import { isReplyError } from './refusal.js'

/** Silence is counted in ticks, not read off a clock, so a stalled event loop costs one tick at most. */
const TICKS = 8
/** Nothing comes back while a large command uploads, so it gets the time that a slow link would need. */
const SLOW_LINK_BYTES_PER_MS = 1000
const CLOCK_SAMPLE_MS = 1000
/** A command with this many arguments is worth a system call of its own. */
const ARGS_PER_PACKET = 32

interface Call {
  name: string
  args: Argument[]
  resolve(reply: unknown): void
  reject(error: unknown): void
}

export interface SessionOptions {
  clock: Clock
  /** The silence, while a reply is due, that ends the session. */
  timeoutMs: number
  /** The same, until the connection is ready. */
  connectTimeoutMs: number
  onReady(): void
  /** `outage` is false if a working connection was merely closed. */
  onEnd(error: HotkeepError, outage: boolean): void
}

export function unavailable(reason: string): HotkeepError {
  return new HotkeepError('REDIS_UNAVAILABLE', `Redis is unavailable: ${reason}`)
}

/**
 * The life of one connection for commands. Its deadline is on silence, not on each command: one timer
 * watches the socket, so a long queue or a large reply that keeps moving is never taken for an outage.
 */
export class Session {
  /** Redis's clock less ours. It errs towards later, so nothing is taken for fresher than it is. */
  offset: number
  readonly #connection: Redis
  readonly #address: string
  readonly #options: SessionOptions
  /** Unanswered calls. Redis answers them in this order. */
  readonly #calls = new Queue<Call>()
  #state: 'connecting' | 'ready' | 'ended' = 'connecting'
  #answered = false
  #corked = false
  #watchdog: NodeJS.Timeout | undefined
  #progress = 0
  #silentTicks = 0
  #sampleAt = 0

  constructor(node: RedisNode, options: SessionOptions) {
    this.#options = options
    this.#address = node.address
    this.offset = Date.now() - options.clock.now()
    // RESP2 and no CLIENT SETINFO keep the handshake short and the replies alike on ioredis 5 and 6.
    this.#connection = node.connect('commands', {
      protocol: 2,
      stringNumbers: false,
      disableClientInfo: true,
    })
    let cause = 'the connection was closed'
    this.#connection.on('error', (error) => {
      cause = messageOf(error)
    })
    this.#connection.on('close', () => this.end(cause, !this.#answered))
    this.#connection.connect().then(
      () => this.#onConnected(),
      () => this.end(cause, true),
    )
    this.#watch()
  }

  send(name: string, args: Argument[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#state === 'ready' && this.#options.clock.now() >= this.#sampleAt) this.#sampleClock()
      this.#enqueue({ name, args, resolve, reject })
    })
  }

  end(reason: string, outage: boolean): void {
    if (this.#state === 'ended') return
    this.#state = 'ended'
    clearTimeout(this.#watchdog)
    closeConnection(this.#connection)
    const error = unavailable(`${this.#address}: ${reason}`)
    this.#options.onEnd(error, outage)
    for (const call of this.#calls.drain()) call.reject(error)
  }

  #onConnected(): void {
    if (this.#state === 'ended') {
      closeConnection(this.#connection)
      return
    }
    this.#state = 'ready'
    this.#silentTicks = 0
    const early = this.#calls.drain()
    this.#sampleClock()
    for (const call of early) this.#enqueue(call)
  }

  #enqueue(call: Call): void {
    this.#calls.push(call)
    if (this.#state !== 'ready') return
    this.#watch()
    if (call.args.length < ARGS_PER_PACKET) this.#cork()
    this.#call(call).then(
      (reply) => {
        this.#calls.shift()
        call.resolve(reply)
      },
      (error) => {
        if (!isReplyError(error)) return this.end(messageOf(error), !this.#answered)
        this.#calls.shift()
        call.reject(error)
      },
    )
  }

  /** ioredis has to see the arguments only if it is to find the keys among them, and prefix those. */
  #call({ name, args }: Call): Promise<unknown> {
    const connection = this.#connection
    if (connection.options.keyPrefix) return connection.callBuffer(name, args)
    const sent = args.map((arg) => (typeof arg === 'number' ? String(arg) : arg))
    return connection.sendCommand(makeCommand(connection, name, sent, true) as never) as Promise<unknown>
  }

  /** The commands of one tick leave in one system call. */
  #cork(): void {
    if (this.#corked) return
    const { stream } = this.#connection
    this.#corked = true
    stream.cork()
    process.nextTick(() => {
      this.#corked = false
      stream.uncork()
    })
  }

  /** Ages are judged by Redis's clock alone. The first answer also proves the connection. */
  #sampleClock(): void {
    const sentAt = this.#options.clock.now()
    this.#sampleAt = sentAt + CLOCK_SAMPLE_MS
    const answered = () => {
      if (this.#answered || this.#state === 'ended') return
      this.#answered = true
      this.#options.onReady()
    }
    const resolve = (reply: unknown) => {
      const [seconds, micros] = reply as [Buffer, Buffer]
      const offset = Number(seconds) * 1000 + Number(micros) / 1000 - sentAt
      const roundTrip = this.#options.clock.now() - sentAt
      // The truth lies within one round trip below a sample. An older estimate in that range is tighter.
      if (!this.#answered || this.offset > offset || this.offset < offset - roundTrip - 2)
        this.offset = offset
      answered()
    }
    this.#enqueue({ name: 'time', args: [], resolve, reject: answered })
  }

  #watch(): void {
    if (this.#watchdog) return
    this.#silentTicks = 0
    this.#progress = this.#measureProgress()
    this.#schedule()
  }

  #schedule(): void {
    // Timers run before sockets are read, so the verdict waits for the I/O phase.
    const tick = () => setImmediate(() => this.#tick())
    this.#watchdog = setTimeout(tick, this.#options.timeoutMs / TICKS).unref()
  }

  #tick(): void {
    const ready = this.#state === 'ready'
    if (this.#state === 'ended' || (ready && !this.#calls.first)) {
      this.#watchdog = undefined
      return
    }
    const progress = this.#measureProgress()
    this.#silentTicks = progress === this.#progress ? this.#silentTicks + 1 : 0
    this.#progress = progress
    const { timeoutMs, connectTimeoutMs } = this.#options
    const limit = ready ? timeoutMs + this.#uploadMs() : connectTimeoutMs
    if ((this.#silentTicks * timeoutMs) / TICKS >= limit) this.end(`no answer within ${limit} ms`, true)
    else this.#schedule()
  }

  #measureProgress(): number {
    return (this.#connection.stream as Redis['stream'] | undefined)?.bytesRead ?? 0
  }

  #uploadMs(): number {
    let bytes = 0
    for (const arg of this.#calls.first?.args ?? []) if (typeof arg !== 'number') bytes += arg.length
    return bytes < 16_384 ? 0 : Math.ceil(bytes / SLOW_LINK_BYTES_PER_MS)
  }
}
