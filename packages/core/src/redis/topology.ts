import slotOfKey from 'cluster-key-slot'
import type { Cluster, Redis } from 'ioredis'
import type { Client } from '../base/client.js'
import type { Argument } from '../base/script.js'
import { isBinaryId, keyBytes, keyId } from '../protocol/keys.js'
import type { SentArgument } from './command.js'
import { RedisNode } from './connection.js'

const CLIENT_EVENTS = ['ready', 'close', 'end', 'refresh', '+node', '-node']

/**
 * The masters that the caller's client is using right now, and how keys map to them. Nothing here
 * discovers a server by itself, so the SDK contacts only what the caller's client knows.
 */
export class Topology {
  readonly caller: Client
  readonly isCluster: boolean
  readonly db: number
  readonly keyPrefix: Buffer
  /** Goes up whenever a Cluster's slots move between nodes. */
  layout = 0
  readonly #listeners = new Set<() => void>()
  /** By address in a Cluster; otherwise the only one, under ''. */
  readonly #nodes = new Map<string, RedisNode>()
  #stream: unknown
  #slotRanges = ''
  #closed = false

  constructor(caller: Client) {
    this.caller = caller
    this.isCluster = caller.isCluster
    const { condition, options } = caller as Redis
    this.db = this.isCluster ? 0 : (condition?.select ?? options.db ?? 0)
    this.keyPrefix = Buffer.from(caller.options.keyPrefix ?? '')
    // Many caches may share one client; these listeners are not the leak that Node warns of.
    this.#shiftListenerLimit(1)
    for (const event of CLIENT_EVENTS) caller.on(event, this.check)
    this.check()
  }

  /** The masters. Empty while the caller's client is not connected. */
  nodes(): RedisNode[] {
    return [...this.#nodes.values()]
  }

  nodeOf(id: string): RedisNode | undefined {
    return this.nodeAt(this.slotOf(id))
  }

  nodeAt(slot: number): RedisNode | undefined {
    return this.#nodes.get(this.isCluster ? this.#ownerOf(slot) : '')
  }

  /** The key's Cluster slot; 0 for every key elsewhere. */
  slotOf(id: string): number {
    return this.isCluster ? slotOfKey(this.argumentOf(id)) : 0
  }

  /** Like `physical`, but text where that is the same, which ioredis sends faster. */
  argumentOf(id: string): SentArgument {
    return this.keyPrefix.length > 0 || isBinaryId(id) ? this.physical(id) : id
  }

  /** The key as Redis stores it. */
  physical(id: string): Buffer {
    return this.keyPrefix.length > 0 ? Buffer.concat([this.keyPrefix, keyBytes(id)]) : keyBytes(id)
  }

  /** The id of a key as Redis stores it; undefined if it lies outside the client's `keyPrefix`. */
  idOf(physical: string | Buffer): string | undefined {
    const { length } = this.keyPrefix
    if (length === 0) return keyId(physical)
    const bytes = typeof physical === 'string' ? Buffer.from(physical) : physical
    return this.keyPrefix.equals(bytes.subarray(0, length)) ? keyId(bytes.subarray(length)) : undefined
  }

  /** `listener` runs after nodes have come or gone, or slots have moved. */
  onChange(listener: () => void): void {
    this.#listeners.add(listener)
  }

  /** Connects a `lazyConnect` client, as its first command would. */
  wake(): void {
    if (this.caller.status === 'wait') this.caller.connect().catch(() => {})
  }

  /** An idle Cluster client does not notice a failover; this makes it look. */
  refresh(): void {
    if (this.isCluster && this.caller.status === 'ready') (this.caller as Cluster).refreshSlotsCache()
  }

  /**
   * Sends one command over the caller's client, and never in an autopipeline. There, ioredis 5 takes
   * the first argument of `callBuffer` for the command's name, and gives up on some redirects.
   */
  sendAsCaller(name: string, args: Argument[]): Promise<unknown> {
    const { caller } = this
    const sender = {
      options: { keyPrefix: caller.options.keyPrefix },
      sendCommand: caller.sendCommand.bind(caller),
    }
    return Reflect.apply(caller.callBuffer, sender, [name, args])
  }

  /** Whether the caller's client is still on the node. ioredis can swap its socket with no event. */
  isCurrent(node: RedisNode): boolean {
    if (!this.isCluster) this.check()
    return !node.gone
  }

  /** Brings the nodes up to date. */
  readonly check = (): void => {
    const live = this.caller.status === 'ready' && !this.#closed
    const changed = this.isCluster ? this.#followCluster(live) : this.#followConnection(live)
    if (changed) for (const listener of this.#listeners) listener()
  }

  close(): void {
    this.#closed = true
    for (const event of CLIENT_EVENTS) this.caller.off(event, this.check)
    this.#shiftListenerLimit(-1)
    this.check()
  }

  #followConnection(live: boolean): boolean {
    const stream = live ? (this.caller as Redis).stream : undefined
    if (stream === this.#stream) return false
    this.#stream = stream
    this.#remove('')
    if (stream) this.#nodes.set('', this.#nodeLike(this.caller as Redis))
    return true
  }

  #followCluster(live: boolean): boolean {
    const cluster = this.caller as Cluster
    const owners = new Set<string>()
    let ranges = ''
    for (let slot = 0, previous = ''; live && slot < cluster.slots.length; slot++) {
      const owner = this.#ownerOf(slot)
      if (owner === previous) continue
      owners.add(owner)
      ranges += `${slot} ${owner} `
      previous = owner
    }
    let changed = ranges !== this.#slotRanges
    if (changed) this.layout++
    this.#slotRanges = ranges
    for (const address of this.#nodes.keys()) if (!owners.has(address)) this.#remove(address)
    for (const template of cluster.nodes('all')) {
      const address = `${template.options.host}:${template.options.port}`
      if (!owners.has(address) || this.#nodes.has(address)) continue
      this.#nodes.set(address, this.#nodeLike(template))
      changed = true
    }
    return changed
  }

  #nodeLike(template: Redis): RedisNode {
    return new RedisNode(template, { db: this.db, keyPrefix: this.caller.options.keyPrefix ?? '' })
  }

  #ownerOf(slot: number): string {
    return (this.caller as Cluster).slots[slot]?.[0] ?? ''
  }

  #remove(name: string): void {
    const node = this.#nodes.get(name)
    if (node) node.gone = true
    this.#nodes.delete(name)
  }

  #shiftListenerLimit(by: number): void {
    const limit = this.caller.getMaxListeners()
    if (limit > 0) this.caller.setMaxListeners(limit + by)
  }
}
