import type { Redis } from 'ioredis'
import { afterDeadline } from '../base/deadline.js'
import { HotkeepError, messageOf } from '../base/errors.js'
import type { Events } from '../base/events.js'
import type { RedisNode } from '../redis/connection.js'
import { type Identity, identify } from './identity.js'
import type { Link, LinkParts } from './link.js'
import { type LinkStatus, NodeLink } from './node-link.js'

const READY_MS = 10_000

/** One link for each master that the caller's client is using. */
export class Links {
  /** When slots last moved between nodes. */
  reshardedAt = Number.NEGATIVE_INFINITY
  readonly #parts: LinkParts
  readonly #events: Events
  readonly #byNode = new Map<RedisNode, NodeLink>()
  readonly #watchers = new Set<() => void>()
  #caller: Promise<Identity> | undefined
  #callerIsFree = () => true
  #layout: number
  #closed = false

  constructor(parts: Omit<LinkParts, 'identifyCaller'>, events: Events) {
    this.#parts = { ...parts, identifyCaller: () => this.#identifyCaller() }
    this.#events = events
    this.#layout = parts.topology.layout
  }

  /** `callerIsFree` says whether a command of the SDK's may go over the caller's connection: not into its MULTI, say. */
  start(callerIsFree: () => boolean): void {
    this.#callerIsFree = callerIsFree
    this.#parts.topology.onChange(() => this.#follow())
    this.#follow()
  }

  /** The link to the node that owns a key, once its handshake is done. */
  of(name: string): Link | undefined {
    const node = this.#parts.topology.nodeOf(name)
    const link = node && this.#byNode.get(node)?.link
    return link?.terms && link
  }

  /** Those whose handshake is done. */
  all(): Link[] {
    return [...this.#byNode.values()].flatMap(({ link }) => (link?.terms ? [link] : []))
  }

  status(): LinkStatus[] {
    return [...this.#byNode.values()].map((node) => node.status())
  }

  /** Why nothing, or not everything, can be served; undefined when every node is serving. */
  trouble(): string | undefined {
    if (this.#closed) return 'the cache is closed'
    if (this.#byNode.size === 0)
      return `the client is not connected (its status is '${this.#parts.topology.caller.status}')`
    const failing = this.status().find(({ serving }) => !serving)
    return failing && `${failing.node}: ${failing.reason}`
  }

  /** Resolves when every node is serving. Rejects at once if that cannot happen, or else after 10 s. */
  ready(): Promise<void> {
    const { caller } = this.#parts.topology
    return new Promise((resolve, reject) => {
      let cause = ''
      const note = (error: unknown) => {
        cause = `: ${messageOf(error)}`
        if (/^(NOAUTH|WRONGPASS)\b/.test(messageOf(error))) giveUp()
      }
      const finish = (error?: HotkeepError) => {
        cancel()
        this.#watchers.delete(check)
        caller.off('error', note).off('end', check)
        if (error) reject(error)
        else resolve()
      }
      const giveUp = () =>
        finish(new HotkeepError('NOT_READY', `hotkeep cannot serve locally: ${this.trouble()}${cause}`))
      const check = () => {
        const denial = [...this.#byNode.values()].find((node) => node.denial)?.denial
        if (denial || this.trouble() === undefined) finish(denial)
        else if (this.#closed || caller.status === 'end') giveUp()
      }
      const cancel = afterDeadline(READY_MS, giveUp)
      this.#watchers.add(check)
      caller.on('error', note).on('end', check)
      this.#parts.topology.wake()
      check()
    })
  }

  async close(): Promise<void> {
    this.#closed = true
    const closing = [...this.#byNode.values()].map((node) => node.close(true))
    this.#byNode.clear()
    this.#notify()
    await Promise.all(closing)
  }

  #follow(): void {
    if (this.#closed) return
    const { topology, clock } = this.#parts
    // Which slots a link's copies and registry came from is no longer certain, so all links start afresh.
    const resharded = topology.layout !== this.#layout && this.#byNode.size > 0
    if (resharded) this.reshardedAt = clock.now()
    this.#layout = topology.layout
    for (const [node, link] of this.#byNode) {
      if (!node.gone && !resharded) continue
      link.close(
        topology.caller.status === 'end',
        node.gone ? 'the client has left this node' : 'slots have moved',
      )
      this.#byNode.delete(node)
      this.#caller = undefined
    }
    for (const node of topology.nodes()) {
      if (this.#byNode.has(node)) continue
      this.#byNode.set(node, new NodeLink(node, this.#parts, this.#events, () => this.#notify()))
    }
    this.#notify()
  }

  /** Asked once for each of the caller's connections. In a Cluster, a wrong node gives itself away with MOVED. */
  #identifyCaller(): Promise<Identity> | undefined {
    const { caller, isCluster } = this.#parts.topology
    if (isCluster) return undefined
    if (this.#caller === undefined) {
      const asked = identify(caller as Redis, this.#callerIsFree())
      this.#caller = asked
      asked.catch(() => {
        if (this.#caller === asked) this.#caller = undefined
      })
    }
    return this.#caller
  }

  #notify(): void {
    for (const check of this.#watchers) check()
  }
}
