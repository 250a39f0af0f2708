import type { Redis, RedisOptions } from 'ioredis'
import { systemClock } from '../base/clock.js'
import { withDeadline } from '../base/deadline.js'
import type { Client } from './client.js'
import { throughNatMap } from './nat-map.js'
import type { RedisNode } from './node.js'
import { MISSING_REPLICA_MS } from './replica-count.js'

const ANSWER_MS = 500
/** When no sentinel has answered, none is asked for this long. */
const PAUSE_MS = 5000
/** Sentinel does not promote a replica that has answered no ping for this long. */
const REPLICA_SILENCE_MS = 5000
/**
 * Shorter than `REPLICA_SILENCE_MS`, so that a partitioned sentinel is seen to lose its peers before it loses a
 * replica.
 */
const PEER_SILENCE_MS = 3000

/** What a sentinel says of one server. */
type Fields = Record<string, string | undefined>

export interface SentinelView {
  /** Where the client would reach the master. Undefined while a replica is being promoted. */
  master: string | undefined
  /** The replicas that could be promoted, or may just have been. */
  replicas: number
}

/** Asks the sentinels that the caller's client was given, over one connection to the first that answers. */
export class Sentinels {
  readonly #redis: Client
  readonly #options: RedisOptions
  #index = 0
  #pausedUntil = 0
  #connection: Redis | undefined

  constructor(redis: Client) {
    this.#redis = redis
    this.#options = redis.options
  }

  static of(node: RedisNode): Sentinels {
    return new Sentinels(node.callerConnection as unknown as Client)
  }

  /** Undefined if no sentinel answers, or the client has none. */
  async view(): Promise<SentinelView | undefined> {
    const { sentinels, name = '' } = this.#options
    if (systemClock.now() < this.#pausedUntil) return undefined
    for (let tries = sentinels?.length ?? 0; tries > 0; tries--) {
      try {
        if (!this.#connection || this.#connection.status === 'end') this.#connection = this.#connect()
        const connection = this.#connection
        const questions = ['replicas', 'sentinels', 'master', 'get-master-addr-by-name']
        const replies = Promise.all(questions.map((question) => connection.call('sentinel', question, name)))
        return this.#viewOf((await withDeadline(replies, ANSWER_MS, 'The sentinel')) as Replies)
      } catch {
        this.close()
        this.#index++
      }
    }
    this.#pausedUntil = systemClock.now() + PAUSE_MS
    return undefined
  }

  close(): void {
    this.#connection?.disconnect()
    this.#connection = undefined
  }

  #viewOf([replicas, peers, state, named]: Replies): SentinelView {
    const { ip, port, flags = '' } = fieldsOf(state)
    const master = throughNatMap(this.#redis, named.join(':'))
    // The sentinel that leads a failover names the new master while its other replies are still about the old one.
    if (named.join(':') !== `${ip}:${port}`) return { master, replicas: 0 }
    return {
      master: flags.includes('failover_in_progress') ? undefined : master,
      replicas: promotable(replicas.map(fieldsOf), peers.map(fieldsOf)),
    }
  }

  #connect(): Redis {
    const { sentinels, sentinelUsername, sentinelPassword, sentinelTLS } = this.#options
    const { host, port = 26379 } = sentinels?.[this.#index % sentinels.length] ?? {}
    const connection = (this.#redis as Redis).duplicate({
      host,
      port,
      username: sentinelUsername,
      password: sentinelPassword,
      tls: sentinelTLS,
      sentinels: undefined,
      db: 0,
      protocol: 2,
      replyMapping: 'legacy',
      connectionName: 'hotkeep:sentinel',
      retryStrategy: () => null,
      enableOfflineQueue: true,
      enableReadyCheck: false,
      enableAutoPipelining: false,
      disconnectTimeout: 0,
    })
    return connection.on('connect', () => connection.stream.unref()).on('error', () => {})
  }
}

type Replies = [replicas: string[][], peers: string[][], master: string[], address: string[]]

/**
 * Counts the replicas that could be promoted. One that has just been promoted stays in a sentinel's list until that
 * sentinel names it as the master. A silent replica is left out only if this sentinel can reach a majority of its
 * peers. Otherwise this side of the network may be the one that is cut off, while the other side promotes that
 * replica.
 */
export function promotable(replicas: Fields[], peers: Fields[]): number {
  const answers = (server: Fields, withinMs: number) => Number(server['last-ok-ping-reply']) < withinMs
  const inTouch = 1 + peers.filter((peer) => answers(peer, PEER_SILENCE_MS)).length
  const isInMajority = inTouch > (1 + peers.length) / 2
  return replicas.filter((replica) => {
    // The time is negative before a replica's first sync. A former master has no master-host until it is demoted.
    const unlinkedMs = Number(replica['master-link-down-time'])
    const follows = replica['master-host'] !== '?' && unlinkedMs >= 0 && unlinkedMs < MISSING_REPLICA_MS
    return follows && (answers(replica, REPLICA_SILENCE_MS) || !isInMajority)
  }).length
}

function fieldsOf(reply: string[]): Fields {
  return Object.fromEntries(reply.flatMap((name, at) => (at % 2 === 0 ? [[name, reply[at + 1]]] : [])))
}
