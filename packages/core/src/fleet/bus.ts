import { systemClock } from '../base/clock.js'
import { messageOf } from '../base/errors.js'
import { random } from '../base/platform.js'
import type { Argument } from '../base/script.js'
import { BestEffortConnection, DENIED_RETRY_MS } from '../driver/best-effort-connection.js'
import type { Connection } from '../driver/connection.js'
import type { RedisNode } from '../driver/node.js'
import { isDenial, isReplyError } from '../driver/refusal.js'
import type { Topology } from '../driver/topology.js'

export interface BusOptions {
  /** The start of its connections' names. */
  name: string
  channels: string[]
  /** On a Cluster, also listens on this sharded channel, where the server has them. */
  shardChannel?: string
  /** Runs on a new listening connection, before it subscribes. */
  beforeListening?(connection: Connection): Promise<unknown>
  /** Listening has begun, or begun again after a gap in which messages were lost. */
  onListening(): void
  onMessage(bytes: Buffer, channel: string): void
  onFailure(error: unknown): void
}

/**
 * Best-effort pub/sub over the nodes of a `Topology`: one connection to listen, and one to send for
 * each node that something is sent to. On a Cluster it listens on a node of its own choosing, which
 * spreads a fleet's deliveries over all of them.
 */
export class Bus {
  /** Messages that Redis took, and their size. */
  readonly sent = { messages: 0, bytes: 0 }
  /** Messages that did not reach Redis. */
  unsent = 0
  readonly #topology: Topology
  readonly #options: BusOptions
  readonly #listeners: BestEffortConnection[]
  readonly #senders = new Map<RedisNode, BestEffortConnection>()
  #home: RedisNode | undefined
  #open = false
  #deniedUntil = 0

  constructor(topology: Topology, options: BusOptions) {
    this.#topology = topology
    this.#options = options
    const { channels, shardChannel, beforeListening, onListening } = options
    const subscribe = async (connection: Connection) => {
      await beforeListening?.(connection)
      await connection.send('subscribe', channels)
    }
    this.#listeners = [this.#listener('listen', () => this.#homeNode(), subscribe, onListening)]
    if (shardChannel && topology.isCluster) {
      const pick = () => this.#ownerOf(shardChannel)
      this.#listeners.push(
        this.#listener('shard', pick, (connection) => connection.send('ssubscribe', [shardChannel])),
      )
    }
  }

  get listening(): boolean {
    return this.#listeners[0]?.ready === true
  }

  /** Whether what is sent to `shardChannel` arrives. */
  get sharded(): boolean {
    return this.#listeners[1]?.ready === true
  }

  /** Whether an ACL has refused a message recently. Retrying at once would only fill the server's ACL log. */
  get denied(): boolean {
    return systemClock.now() < this.#deniedUntil
  }

  /** Opens or closes every connection. Call it again whenever the topology changes. */
  follow(open: boolean): void {
    this.#open = open
    for (const listener of this.#listeners) listener.follow()
    for (const [node, sender] of this.#senders) {
      if (open && !node.gone) continue
      sender.close()
      this.#senders.delete(node)
    }
  }

  /** Resolves, and never rejects, once Redis has taken the message or it is lost. */
  send(channel: string, bytes: Buffer, sharded = false): Promise<void> {
    const node = sharded ? this.#ownerOf(channel) : this.#homeNode()
    const command = sharded ? 'spublish' : 'publish'
    const reply = node && this.#senderTo(node).send(command, [channel, bytes])
    if (!reply) {
      this.unsent++
      return Promise.resolve()
    }
    return reply.then(
      () => {
        this.sent.messages++
        this.sent.bytes += bytes.length
      },
      (error) => {
        this.unsent++
        if (isDenial(error)) this.#deniedUntil = systemClock.now() + DENIED_RETRY_MS
        // A connection reports its own failure, once. What it was carrying when it closed says nothing more.
        if (isReplyError(error)) this.#failed(error)
      },
    )
  }

  /** Runs a command on the node that owns `key`, in db 0. It is never queued for later or sent twice. Strings come as Buffers. */
  run(key: string, name: string, args: Argument[]): Promise<unknown> {
    return this.runOn(this.#ownerOf(key), name, args)
  }

  /** Like `run`, on a given node. */
  async runOn(node: RedisNode | undefined, name: string, args: Argument[]): Promise<unknown> {
    const reply = node && this.#open && this.#senderTo(node).send(name, args)
    if (!reply) throw new Error('There is no connection to Redis')
    return reply
  }

  /** Closes the sending connections, until something is sent again. */
  closeSenders(): void {
    for (const sender of this.#senders.values()) sender.close()
    this.#senders.clear()
  }

  #listener(
    name: string,
    pick: () => RedisNode | undefined,
    prepare: (connection: Connection) => Promise<unknown>,
    onReady?: () => void,
  ): BestEffortConnection {
    return new BestEffortConnection({
      name: `${this.#options.name}:${name}`,
      pick,
      prepare,
      onMessage: (channel, bytes) => this.#options.onMessage(bytes, channel),
      onReady,
      onFailure: (error) => {
        // Another node may be reachable where this one is not.
        if (onReady) this.#home = undefined
        this.#failed(error)
      },
    })
  }

  #senderTo(node: RedisNode): BestEffortConnection {
    const known = this.#senders.get(node)
    if (known) return known
    let wasReady = false
    const sender: BestEffortConnection = new BestEffortConnection({
      name: `${this.#options.name}:send`,
      pick: () => (node.gone ? undefined : node),
      onReady: () => {
        wasReady = true
      },
      onFailure: (error) => {
        // Redis may have closed it for being idle. The next message opens another.
        if (wasReady && this.#senders.delete(node)) sender.close()
        this.#failed(error)
      },
    })
    this.#senders.set(node, sender)
    sender.follow()
    return sender
  }

  #homeNode(): RedisNode | undefined {
    if (!this.#open) return undefined
    if (!this.#home || this.#home.gone) {
      const nodes = this.#topology.nodes()
      this.#home = nodes[Math.floor(random() * nodes.length)]
    }
    return this.#home
  }

  #ownerOf(channel: string): RedisNode | undefined {
    return this.#open && this.#topology.isCluster ? this.#topology.nodeOfChannel(channel) : this.#homeNode()
  }

  #failed(error: unknown): void {
    if (!this.#open) return
    if (/^MOVED|closed|answer/.test(messageOf(error))) this.#topology.refresh()
    this.#options.onFailure(error)
  }
}
