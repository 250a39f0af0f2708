import type { Redis } from 'ioredis'
import type { Clock } from '../base/clock.js'
import { withDeadline } from '../base/deadline.js'
import { HotkeepError } from '../base/errors.js'
import type { InvalidationMode } from '../base/events.js'
import { Lease } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import { closeConnection, type RedisNode } from '../redis/connection.js'
import type { Topology } from '../redis/topology.js'
import { Absences } from './absences.js'
import { handshake, type Terms, TRACKING_CHANNEL } from './handshake.js'
import { Heartbeat } from './heartbeat.js'
import type { Identity } from './identity.js'
import { Registry, registryKey } from './registry.js'
import { TrackedReads } from './tracked-reads.js'

const HANDSHAKE_MS = 5000
const LEAVE_MS = 250

export type OnMessage = (message: Buffer, link: Link) => void

/** What all links of one cache share. */
export interface LinkParts {
  instance: string
  topology: Topology
  tier: LocalTier
  clock: Clock
  maxStaleMs: number
  invalidation: InvalidationMode | 'auto'
  /** Subscribed on every link. */
  channels: Map<string, OnMessage>
  identifyCaller(): Promise<Identity> | undefined
}

export interface LinkListener {
  onServing(link: Link): void
  onLate(): void
  /** The link has closed itself. */
  onFailure(error: unknown): void
}

/**
 * Two connections to one node: the filler reads the copies, and the receiver hears when they change.
 * Tracking ends without a word when either reconnects, so they live and die together, with their copies.
 */
export class Link {
  readonly lease = new Lease()
  readonly absences = new Absences()
  readonly node: RedisNode
  readonly filler: Redis
  readonly registry: Registry | undefined
  /** Both are undefined until the handshake is done. */
  terms: Terms | undefined
  reads: TrackedReads | undefined
  readonly #receiver: Redis
  readonly #parts: LinkParts
  readonly #listener: LinkListener
  #heartbeat: Heartbeat | undefined
  #closed = false

  constructor(node: RedisNode, parts: LinkParts, listener: LinkListener) {
    this.node = node
    this.#parts = parts
    this.#listener = listener
    this.#receiver = node.connect('receiver', { protocol: 2 })
    // Fills name physical keys: ioredis would not prefix those of a command that it does not know.
    // Their replies take the shapes that the caller's do.
    const { replyMapping, stringNumbers } = node.callers.options
    this.filler = node.connect('filler', { keyPrefix: '', replyMapping, stringNumbers })
    const key = registryKey(parts.topology, node)
    this.registry = key && new Registry(this.filler, key, parts.instance, parts.maxStaleMs)
    this.#receiver.on('messageBuffer', (channel: Buffer, message: Buffer) => this.#receive(channel, message))
    this.#open().catch((error: unknown) => this.#fail(error))
  }

  get isServing(): boolean {
    return this.#parts.clock.now() < this.lease.until
  }

  /**
   * Resolves once every invalidation from before this call has arrived. A Cluster node that has stepped
   * down hears of writes late or never, and still answers a PING; so it is asked for a key, and rejects.
   */
  drain(): Promise<unknown> {
    const probe = this.#parts.topology.isCluster ? this.registry?.probe() : undefined
    return Promise.all([this.#receiver.ping(), probe ?? this.filler.ping()])
  }

  /** Drops the copies and makes none until a heartbeat is answered. One is sent now: the next may be minutes away. */
  distrust(): void {
    this.lease.until = 0
    this.#parts.tier.dropAll(this.lease)
    this.#heartbeat?.beat()
  }

  /** Stops serving at once. To `leave` the registry spares others a wait for this instance's lease to run out. */
  async close(leave: boolean): Promise<void> {
    if (this.#closed) return
    this.#closed = true
    this.#heartbeat?.stop()
    this.lease.until = 0
    if (this.terms) this.#parts.tier.dropAll(this.lease)
    closeConnection(this.#receiver)
    if (leave && this.terms) {
      await withDeadline<unknown>(this.registry?.leave() ?? this.filler.ping(), LEAVE_MS, 'leaving').catch(
        () => {},
      )
    }
    closeConnection(this.filler)
  }

  #fail(error: unknown): void {
    if (this.#closed) return
    this.close(false)
    this.#listener.onFailure(error)
  }

  async #open(): Promise<void> {
    const { topology, tier, clock, maxStaleMs, invalidation, channels, identifyCaller } = this.#parts
    const [receiver, filler] = [this.#receiver, this.filler]
    const agreed = handshake({
      receiver,
      filler,
      wanted: invalidation,
      channels: [...channels.keys()],
      caller: identifyCaller(),
    })
    const terms = await withDeadline(agreed, HANDSHAKE_MS, 'the handshake')
    if (this.#closed) return
    this.terms = terms
    this.reads = new TrackedReads(filler, terms, topology)
    for (const connection of [receiver, filler]) {
      connection.once('end', () => this.#fail(new HotkeepError('DISCONNECTED', 'the connection was closed')))
    }
    this.#heartbeat = new Heartbeat({
      receiver,
      filler,
      clock,
      maxStaleMs,
      registry: this.registry,
      lease: this.lease,
      isCluster: topology.isCluster,
      isCurrent: () => topology.isCurrent(this.node),
      isResting: () => tier.isResting,
      onAnswer: () => this.#listener.onServing(this),
      onLate: () => this.#listener.onLate(),
      onFailure: (error) => this.#fail(error),
      onUnannounced: () => {
        tier.dropAll(this.lease)
        topology.refresh()
      },
    })
  }

  #receive(channelBytes: Buffer, message: Buffer | Buffer[] | null): void {
    if (this.#closed) return
    const { topology, tier, channels } = this.#parts
    const channel = channelBytes.toString()
    if (Buffer.isBuffer(message)) {
      channels.get(channel)?.(message, this)
    } else if (channel === TRACKING_CHANNEL && message !== null) {
      for (const key of message) {
        const name = topology.idOf(key)
        if (name !== undefined) tier.invalidate(name)
      }
    } else {
      tier.dropAll(this.lease)
      this.registry?.forget()
      this.#heartbeat?.beat()
    }
  }
}
