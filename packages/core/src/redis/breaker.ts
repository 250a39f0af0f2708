import type { Clock } from '../base/clock.js'
import type { HotkeepError } from '../base/errors.js'
import type { Argument } from '../base/script.js'
import type { RedisNode } from './connection.js'
import { Session } from './session.js'

const FIRST_PROBE_MS = 50
const LAST_PROBE_MS = 500
/** Nobody waits for a probe, so it can sit out a slow handshake. */
const PROBE_TIMEOUT_MS = 2000

export interface BreakerOptions {
  clock: Clock
  timeoutMs: number
  /** Called for each failed attempt; `first` when the breaker has just opened. */
  onOutage(error: HotkeepError, first: boolean): void
}

/**
 * The circuit breaker of one node. While it is open, commands fail at once, and a connection in the
 * background finds out when to close it, so that no caller ever waits on a trial.
 */
export class Breaker {
  /** Redis's clock less ours, as last known. */
  #offset: number
  readonly #node: RedisNode
  readonly #options: BreakerOptions
  #session: Session | undefined
  #outage: HotkeepError | undefined
  #probe: NodeJS.Timeout | undefined
  #probeMs = FIRST_PROBE_MS

  constructor(node: RedisNode, options: BreakerOptions) {
    this.#node = node
    this.#options = options
    this.#offset = Date.now() - options.clock.now()
  }

  /** Why the breaker is open, if it is. */
  get outage(): HotkeepError | undefined {
    return this.#outage
  }

  /** This node's clock less ours, in milliseconds. */
  get offset(): number {
    return this.#session?.offset ?? this.#offset
  }

  /** `connectTimeoutMs` applies if this command has to open the connection. */
  send(name: string, args: Argument[], connectTimeoutMs: number): Promise<unknown> {
    if (this.#outage) return Promise.reject(this.#outage)
    this.#session ??= this.#connect(connectTimeoutMs)
    return this.#session.send(name, args)
  }

  close(): void {
    clearTimeout(this.#probe)
    this.#session?.end('the client has left this node', false)
  }

  #connect(connectTimeoutMs: number): Session {
    return new Session(this.#node, {
      clock: this.#options.clock,
      timeoutMs: this.#options.timeoutMs,
      connectTimeoutMs,
      onReady: () => {
        this.#outage = undefined
        this.#probeMs = FIRST_PROBE_MS
      },
      onEnd: (error, outage) => {
        if (!this.#outage) this.#offset = this.#session?.offset ?? this.#offset
        this.#session = undefined
        if (outage && !this.#node.gone) this.#open(error)
      },
    })
  }

  #open(error: HotkeepError): void {
    const first = !this.#outage
    this.#outage = error
    this.#probe = setTimeout(() => {
      this.#session = this.#connect(Math.max(PROBE_TIMEOUT_MS, this.#options.timeoutMs))
    }, this.#probeMs).unref()
    this.#probeMs = Math.min(2 * this.#probeMs, LAST_PROBE_MS)
    this.#options.onOutage(error, first)
  }
}
