import { LRUCache } from 'lru-cache'
import type { Events } from '../base/events.js'
import type { LocalTier } from '../local/tier.js'
import {
  ackChannel,
  decodeInvalidation,
  encodeInvalidation,
  invalidationChannel,
  MAX_INVALIDATION_KEYS,
} from '../protocol/invalidation.js'
import { mayHaveCopies } from '../protocol/keys.js'
import type { Topology } from '../redis/topology.js'
import type { Link } from './link.js'
import type { Links } from './links.js'

export interface BroadcastParts {
  instance: string
  links: Links
  topology: Topology
  tier: LocalTier
  events: Events
}

/** Sends and takes the invalidations that hotkeep publishes itself. */
export class Broadcasts {
  readonly totals = { badMessages: 0 }
  readonly #parts: BroadcastParts
  /** By db. `null` stands for every key. */
  readonly #batch = new Map<number, Set<string> | null>()
  /** A Cluster delivers each message on every link. */
  readonly #acknowledged = new LRUCache<string, true>({ max: 256 })
  #flush: NodeJS.Immediate | undefined
  #failing = false

  constructor(parts: BroadcastParts) {
    this.#parts = parts
  }

  /** Tells other instances, at the end of this event-loop turn, of a write that Redis has applied. */
  announce(db: number, name: string | undefined): void {
    if (name !== undefined && !mayHaveCopies(name)) return
    const names = this.#batch.get(db)
    if (name === undefined) this.#batch.set(db, null)
    else if (names === undefined) this.#batch.set(db, new Set([name]))
    else names?.add(name)
    this.#flush ??= setImmediate(() => this.flush())
  }

  /** With no link the batch is lost, which is why no copy in broadcast mode outlives `maxStale`. */
  flush(): Promise<unknown> {
    const { links, topology } = this.#parts
    clearImmediate(this.#flush)
    this.#flush = undefined
    const linked = links.all()
    const link = linked.find((link) => link.isServing) ?? linked[0]
    const sent = [...this.#batch].flatMap(([db, names]) =>
      (names ? inMessages([...names].map((name) => topology.physical(name))) : [null]).map(
        (keys) => link && this.#publish(link, invalidationChannel(db), encodeInvalidation({ keys })),
      ),
    )
    this.#batch.clear()
    return Promise.all(sent)
  }

  receive(bytes: Buffer, link: Link): void {
    const { instance, topology, tier } = this.#parts
    const message = decodeInvalidation(bytes)
    if (message === undefined) {
      this.totals.badMessages++
      return
    }
    if (message.keys === null) tier.dropAll()
    for (const key of message.keys ?? []) {
      const name = topology.idOf(key)
      if (name !== undefined) tier.invalidate(name)
    }
    if (message.confirm === undefined) return
    const { from, request } = message.confirm
    if (this.#acknowledged.has(`${from} ${request}`)) return
    this.#acknowledged.set(`${from} ${request}`, true)
    this.#publish(link, ackChannel(from), `${request} ${instance}`)
  }

  async #publish(link: Link, channel: string, message: string | Buffer): Promise<void> {
    try {
      await link.filler.publish(channel, message)
      this.#failing = false
    } catch (error) {
      if (!this.#failing)
        this.#parts.events.fail('BROADCAST_FAILED', `could not publish on ${channel}`, error)
      this.#failing = true
    }
  }
}

/** Splits keys into runs that each fit one message. */
export function inMessages(keys: Buffer[]): Buffer[][] {
  return Array.from({ length: Math.ceil(keys.length / MAX_INVALIDATION_KEYS) }, (_, index) =>
    keys.slice(index * MAX_INVALIDATION_KEYS, (index + 1) * MAX_INVALIDATION_KEYS),
  )
}
