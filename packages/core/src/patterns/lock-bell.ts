import { randomInt } from 'node:crypto'
import type { Cluster, Redis } from 'ioredis'
import type { Client } from '../base/client.js'
import { systemClock } from '../base/clock.js'
import { newToken } from '../base/token.js'
import { BELL_CHANNEL } from './lock-scripts.js'

const IDLE_MS = 10_000
const PROBE_MS = 1000
const SILENT_MS = 5000

/** A grant that came by message, in answer to the waiter's request number `ask`. */
export interface HandOver {
  ask: number
  firstToken: number
}

/**
 * Tells a client's waiters when their turn has come. It only saves time: a waiter asks Redis by itself
 * when no message comes. Its connection is opened by the first wait, closed when idle or
 * when the caller's client ends, and never keeps the process alive.
 */
export class Bell {
  readonly #redis: Client
  readonly #id = newToken()
  /** By ticket. */
  readonly listeners = new Map<string, (handOver?: HandOver) => void>()
  #serial = 0
  #subscriber: Redis | undefined
  #idle: NodeJS.Timeout | undefined
  #probedAt = Number.NEGATIVE_INFINITY
  #answered = false

  constructor(redis: Client) {
    this.#redis = redis
    redis.on('end', () => {
      this.#close()
      this.#ringAll()
    })
  }

  newTicket(): string {
    return `${this.#id}.${++this.#serial}`
  }

  /** Call it before each wait. It opens the connection, and replaces one that has failed or gone silent. */
  keepOpen(): void {
    this.#idle?.refresh()
    const now = systemClock.now()
    const isPending = this.#subscriber && !this.#answered
    if (now - this.#probedAt < (isPending ? SILENT_MS : PROBE_MS)) return
    if (isPending) this.#close()
    this.#probedAt = now
    this.#answered = false
    const probe = this.#subscriber?.ping() ?? this.#open()
    probe.then(
      () => {
        this.#answered = true
      },
      () => {},
    )
  }

  async #open(): Promise<void> {
    // A Cluster passes each message to every node, so any will do.
    const nodes = this.#redis.isCluster ? (this.#redis as Cluster).nodes('master') : [this.#redis as Redis]
    if (this.#redis.status !== 'ready') return
    const subscriber = (nodes[randomInt(nodes.length)] as Redis).duplicate({
      connectionName: 'hotkeep:locks',
      lazyConnect: true,
      enableOfflineQueue: false,
      enableReadyCheck: false,
      retryStrategy: () => null,
      sentinelRetryStrategy: () => null,
      failoverDetector: false,
      maintNotifications: 'disabled',
      commandTimeout: undefined,
      socketTimeout: undefined,
      disconnectTimeout: 0,
    })
    this.#subscriber = subscriber
    this.#idle = setTimeout(() => this.#close(), IDLE_MS).unref()
    subscriber
      .on('error', () => {})
      .on('connect', () => subscriber.stream.unref())
      .on('end', () => this.#subscriber === subscriber && this.#close())
      .on('message', (_, message: string) => {
        const [ticket = '', ask, token] = message.split(' ')
        this.listeners.get(ticket)?.(token ? { ask: Number(ask), firstToken: Number(token) } : undefined)
      })
    await subscriber.connect()
    await subscriber.subscribe(BELL_CHANNEL + this.#id)
    // A turn may have come before the subscription.
    this.#ringAll()
  }

  #ringAll(): void {
    for (const ring of this.listeners.values()) ring()
  }

  #close(): void {
    const subscriber = this.#subscriber
    clearTimeout(this.#idle)
    this.#idle = undefined
    this.#subscriber = undefined
    if (subscriber?.status !== 'end') subscriber?.disconnect()
  }
}
