import { HotkeepError, messageOf } from '../base/errors.js'
import type { Events, InvalidationMode } from '../base/events.js'
import type { RedisNode } from '../redis/connection.js'
import { isRefusal } from '../redis/refusal.js'
import { Link, type LinkParts } from './link.js'

const FIRST_RETRY_MS = 20
const LAST_RETRY_MS = 1000
/** A denial ends only when someone changes the server's settings. */
const DENIED_RETRY_MS = 5000

export interface LinkStatus {
  /** `host:port`, or a socket's path. */
  node: string
  /** Whether copies from this node may be served right now. */
  serving: boolean
  /** Undefined while there is no link. */
  invalidation: InvalidationMode | undefined
  /** Why it is not serving, or what it has to do without. */
  reason: string | undefined
}

/** Keeps one node linked: replaces each link that fails, and announces each change once. */
export class NodeLink {
  link: Link | undefined
  /** Set while the server refuses what a link needs. */
  denial: HotkeepError | undefined
  readonly #node: RedisNode
  readonly #parts: LinkParts
  readonly #events: Events
  readonly #onChange: () => void
  #trouble: string | undefined = 'connecting'
  #retryMs = FIRST_RETRY_MS
  #retry: NodeJS.Timeout | undefined
  #announcedFallback = false

  constructor(node: RedisNode, parts: LinkParts, events: Events, onChange: () => void) {
    this.#node = node
    this.#parts = parts
    this.#events = events
    this.#onChange = onChange
    this.#connect()
  }

  status(): LinkStatus {
    const serving = this.link?.isServing ?? false
    const terms = this.link?.terms
    const reason = serving ? terms?.shortfall : (this.#trouble ?? 'a heartbeat is late')
    return { node: this.#node.address, serving, invalidation: terms?.mode, reason }
  }

  async close(leave: boolean, reason?: string): Promise<void> {
    clearTimeout(this.#retry)
    if (reason) this.#suspend(reason)
    await this.link?.close(leave)
  }

  #connect(): void {
    this.link = new Link(this.#node, this.#parts, {
      onServing: (link) => this.#serve(link),
      onLate: () => this.#trouble ?? this.#suspend('a heartbeat is late'),
      onFailure: (error) => this.#fail(error),
    })
  }

  #serve({ terms }: Link): void {
    if (this.#trouble === undefined || terms === undefined) return
    const node = this.#node.address
    this.#trouble = this.denial = undefined
    this.#retryMs = FIRST_RETRY_MS
    if (terms.shortfall && !this.#announcedFallback)
      this.#events.emit('fallback', { node, reason: terms.shortfall })
    this.#announcedFallback = terms.shortfall !== undefined
    this.#events.emit('serving', { node, invalidation: terms.mode })
    this.#onChange()
  }

  #fail(error: unknown): void {
    this.link = undefined
    const denied = isRefusal(error) || (error instanceof HotkeepError && error.code === 'DENIED')
    const reason = messageOf(error)
    this.denial = denied
      ? new HotkeepError('DENIED', `hotkeep cannot hold copies from ${this.#node.address}: ${reason}`)
      : undefined
    // Jitter keeps a fleet from returning to a restarted server all at once.
    const waitMs = (denied ? DENIED_RETRY_MS : this.#retryMs) * (0.5 + Math.random() / 2)
    this.#retry = setTimeout(() => this.#connect(), waitMs).unref()
    this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS)
    this.#suspend(reason)
    if (!denied) this.#parts.topology.refresh()
    this.#onChange()
  }

  #suspend(reason: string): void {
    if (reason !== this.#trouble) this.#events.emit('suspended', { node: this.#node.address, reason })
    this.#trouble = reason
  }
}
