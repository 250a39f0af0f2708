import slotOfKey from 'cluster-key-slot'
import { inBackground, later } from '../base/background.js'
import { clearTimeout } from '../base/platform.js'
import type { Argument } from '../base/script.js'
import { isBinaryId, keyBytes, keyId } from '../protocol/keys.js'
import { catchAskingErrors, releaseAskingErrors } from './asking.js'
import type { Client, Cluster, Redis } from './client.js'
import { buildCommand, type SentArgument } from './command.js'

import type { Connection } from './connection.js'
import { type Identity, identityOf } from './identity.js'
import { type ConnectionInternals, type Internals, missingInternal } from './internals.js'
import { listen } from './listeners.js'
import { Login } from './login.js'
import { throughNatMap } from './nat-map.js'
import { RedisNode } from './node.js'
import { Sharding } from './sharding.js'

const CLIENT_EVENTS = ['ready', 'close', 'end', 'refresh', '+node', '-node']
/** ioredis makes its first attempt to reconnect within 250 ms. */
const RECONNECT_GRACE_MS = 1000

/**
 * The masters that the app's client is using, and how keys map to them. Nothing here discovers servers, so the SDK
 * contacts only those that the app's client knows.
 *
 * Servers close idle connections, and the app's connection is idle while copies answer its reads. So losing it does
 * not drop the nodes at once. They are kept for a moment if the SDK's links to them are still open, and for good if
 * the client reconnects to the same server process.
 */
export class Topology {
  /** Why the client is not supported, if it is not. There are then never any nodes. */
  readonly unsupported: string | undefined
  readonly isCluster: boolean
  readonly db: number
  readonly keyPrefix: Buffer
  readonly sharding: Sharding
  readonly login: Login
  /** For each node that has a link: its connection, and the server that this has reached. */
  readonly links = new WeakMap<RedisNode, { connection: Connection; server: Identity }>()
  /**
   * Set at the first fill or entry command. Until then a reconnect has nothing to preserve, so no INFO is sent
   * after one.
   */
  isInUse = false
  /** Goes up whenever a Cluster's slots move between nodes. */
  layout = 0
  readonly #caller: Internals
  readonly #stopListening: () => void
  readonly #listeners = new Set<() => void>()
  /** Keyed by address in a Cluster. Otherwise there is one node, under the key ''. */
  readonly #nodes = new Map<string, RedisNode>()
  /** In a Cluster: the addresses of the nodes, and of every connection that the client has. */
  #addresses = new Set<string>()
  #stream: unknown
  #slotRanges = ''
  /** Set while the client is reconnecting. When it fires, the nodes are dropped. */
  #reconnectTimer: NodeJS.Timeout | undefined
  #closed = false

  constructor(caller: Client) {
    const missing = missingInternal(caller)
    const { condition, options } = caller as Redis
    this.#caller = caller as Internals
    this.unsupported = missing && `the client lacks ${missing}, an internal of ioredis that hotkeep relies on`
    this.isCluster = caller.isCluster
    this.db = this.isCluster ? 0 : (condition?.select ?? options.db ?? 0)
    this.keyPrefix = Buffer.from(options.keyPrefix ?? '')
    this.sharding = new Sharding(this.isCluster, this.keyPrefix)
    this.login = Login.of(caller)
    if (!missing) catchAskingErrors(caller, this)
    this.#stopListening = listen(this.#caller, CLIENT_EVENTS, () => this.check())
    this.check()
  }

  /** ioredis's word for the client's state, such as 'ready', 'reconnecting' or 'end'. */
  get status(): string {
    return this.#caller.status
  }

  get isReconnecting(): boolean {
    return this.#reconnectTimer !== undefined
  }

  /** Why there are no nodes, while there are none. */
  get problem(): string {
    return this.unsupported ?? `the client is not connected (its status is '${this.status}')`
  }

  /** The masters. Empty while the caller's client is not connected. */
  nodes(): RedisNode[] {
    return [...this.#nodes.values()]
  }

  nodeOf(id: string): RedisNode | undefined {
    return this.nodeAt(this.isCluster ? this.slotOf(id) : 0)
  }

  nodeAt(slot: number): RedisNode | undefined {
    return this.#nodes.get(this.isCluster ? this.#ownerOf(slot) : '')
  }

  /** Like `nodeOf`, for a key as the app passes it. Undefined if the key is neither a string nor a Buffer. */
  nodeOfKey(key: unknown): RedisNode | undefined {
    return typeof key === 'string' || Buffer.isBuffer(key) ? this.nodeOf(keyId(key)) : undefined
  }

  /** The node that carries a sharded channel, whose name takes no `keyPrefix`. */
  nodeOfChannel(channel: string): RedisNode | undefined {
    return this.nodeAt(slotOfKey(channel))
  }

  slotOf(id: string): number {
    return slotOfKey(this.argumentOf(id))
  }

  /**
   * Like `physical`, but returns the id itself if that has the same bytes, since ioredis sends strings faster than
   * Buffers.
   */
  argumentOf(id: string): SentArgument {
    return this.keyPrefix.length > 0 || isBinaryId(id) ? this.physical(id) : id
  }

  /** The key's bytes as Redis stores them, with the client's `keyPrefix`. */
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

  /**
   * `listener` runs after nodes have come or gone, slots have moved, or the client has begun or finished
   * reconnecting.
   */
  onChange(listener: () => void): void {
    this.#listeners.add(listener)
  }

  /** Listens to the client until the function that is returned is called. */
  onClient(event: 'error' | 'close' | 'end', listener: (error: unknown) => void): () => void {
    return listen(this.#caller, [event], listener)
  }

  /** Connects a `lazyConnect` client, as its first command would. */
  wake(): void {
    if (this.#caller.status === 'wait') this.#caller.connect().catch(() => {})
  }

  /** Makes a Cluster client reload its slot map, since an idle one does not notice a failover. */
  refresh(): void {
    if (this.isCluster && this.#caller.status === 'ready')
      inBackground(() => (this.#caller as unknown as Cluster).refreshSlotsCache())
  }

  /**
   * Sends one command over the app's client, outside any autopipeline. In an autopipeline, ioredis 5 takes the
   * first argument of `callBuffer` for the command's name, and gives up on some redirects.
   */
  sendAsCaller(name: string, args: Argument[]): Promise<unknown> {
    const { keyPrefix } = this.#caller.options
    const command = buildCommand(this.#caller, name, args, true, { keyPrefix })
    return this.#caller.sendCommand(command as never) as Promise<unknown>
  }

  /** A command's arguments with the client's `keyPrefix` before each key. */
  prefixed(name: string, args: Argument[]): readonly Argument[] {
    const { keyPrefix } = this.#caller.options
    return keyPrefix ? buildCommand(this.#caller, name, args, true, { keyPrefix }).args : args
  }

  /** Whether the caller's client is still on the node. ioredis can swap its socket with no event. */
  isCurrent(node: RedisNode): boolean {
    if (!this.isCluster) this.check()
    return !node.gone && !this.isReconnecting
  }

  /** Brings the nodes up to date. */
  check(): void {
    if (this.unsupported) return
    const live = this.status === 'ready' && !this.#closed
    const wasReconnecting = this.isReconnecting
    if (!live && !wasReconnecting && this.#mayKeepNodes())
      this.#reconnectTimer = later(RECONNECT_GRACE_MS, () => this.#endReconnect(false))
    if (this.isReconnecting && !this.#mayKeepNodes()) this.#endReconnect(false)
    else if (this.isReconnecting && live) this.#checkSameServer()
    else if (this.isReconnecting ? !wasReconnecting : this.#follow(live)) this.#notify()
  }

  close(): void {
    if (!this.#closed) this.login.release()
    this.#closed = true
    releaseAskingErrors(this.#caller as Client, this)
    this.#stopListening()
    this.check()
  }

  #notify(): void {
    // The client's events come in the context of whichever request made it connect.
    for (const listener of this.#listeners) inBackground(listener)
  }

  #mayKeepNodes(): boolean {
    const hasEnded = this.#closed || this.status === 'end'
    return (
      this.isInUse &&
      !hasEnded &&
      this.#nodes.size > 0 &&
      this.nodes().every((node) => this.links.get(node)?.connection.isOpen)
    )
  }

  /**
   * Checks by INFO that the client has reconnected to the same server. In a Cluster, a wrong node would answer
   * MOVED instead.
   */
  #checkSameServer(): void {
    if (this.isCluster) return void this.#endReconnect(true)
    const { stream } = this.#caller
    const node = this.#nodes.get('') as RedisNode
    const runId = this.links.get(node)?.server.runId
    if (stream === this.#stream) return
    this.#stream = stream
    // The connection is new, so all that the app has sent on it is still unanswered, and `sendBehind` can check it
    // for a MULTI.
    const info = runId === undefined ? undefined : node.sendBehind('info', ['server'])
    if (info === undefined) return void this.#endReconnect(false)
    const end = (reply?: unknown) => {
      const isLatest = this.isReconnecting && this.#stream === stream
      if (isLatest) this.#endReconnect(this.status === 'ready' && identityOf(reply, '').runId === runId)
    }
    info.then(end, () => end())
  }

  #endReconnect(keepsNodes: boolean): void {
    clearTimeout(this.#reconnectTimer)
    this.#reconnectTimer = undefined
    if (!keepsNodes) this.#follow(false)
    this.#follow(this.status === 'ready' && !this.#closed)
    this.#notify()
  }

  /** Updates the nodes from the client's state, and returns whether anything has changed. */
  #follow(live: boolean): boolean {
    return this.isCluster ? this.#followCluster(live) : this.#followConnection(live)
  }

  #followConnection(live: boolean): boolean {
    const stream = live ? this.#caller.stream : undefined
    if (stream === this.#stream) return false
    this.#stream = stream
    this.#remove('')
    if (stream) this.#nodes.set('', new RedisNode(this.#caller, this.db, this.login))
    return true
  }

  #followCluster(live: boolean): boolean {
    const cluster = this.#caller as unknown as Cluster
    const connections = new Map(
      cluster.nodes('all').map((one) => [`${one.options.host}:${one.options.port}`, one]),
    )
    this.#addresses = new Set(['', ...this.#nodes.keys(), ...connections.keys()])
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
    for (const [address, template] of connections) {
      const [callerConnection, node] = [template as unknown as ConnectionInternals, this.#nodes.get(address)]
      if (!this.#closed) this.login.watch(template)
      // A Cluster replaces the connection to a node once it has closed.
      if (node) node.callerConnection = callerConnection
      if (node || !owners.has(address)) continue
      this.#nodes.set(address, new RedisNode(callerConnection, this.db, this.login))
      changed = true
    }
    return changed
  }

  /**
   * After a MOVED reply, ioredis 5 keeps the owner's address without applying `natMap`. Its own commands then go to
   * random nodes, whose MOVED replies can undo each reload of the slot map for many seconds.
   */
  #ownerOf(slot: number): string {
    const owner = this.#caller.slots[slot]?.[0] ?? ''
    if (this.#addresses.has(owner)) return owner
    try {
      return throughNatMap(this.#caller as Client, owner)
    } catch {
      // The address may be a mapped one whose connection is yet to be made, which a `natMap` function may refuse.
      return owner
    }
  }

  #remove(name: string): void {
    const node = this.#nodes.get(name)
    if (node) node.gone = true
    this.#nodes.delete(name)
  }
}
