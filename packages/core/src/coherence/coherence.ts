import type { Clock } from '../base/clock.js'
import type { Events, InvalidationMode } from '../base/events.js'
import type { Counter } from '../hotness/counter.js'
import type { Hotness } from '../hotness/hotness.js'
import { type Content, ENTRY } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import { ackChannel, invalidationChannel } from '../protocol/invalidation.js'
import { entryName } from '../protocol/keys.js'
import type { Topology } from '../redis/topology.js'
import { Auditor } from './auditor.js'
import { Broadcasts } from './broadcasts.js'
import { Confirmations } from './confirmations.js'
import { Fence } from './fence.js'
import { Filler } from './filler.js'
import type { OnMessage } from './link.js'
import { Links } from './links.js'

const READ_ENTRY = { name: 'get', args: [], buffers: true }

export interface CoherenceParts {
  app: string
  instance: string
  topology: Topology
  tier: LocalTier
  hotness: Hotness
  events: Events
  clock: Clock
  maxStaleMs: number
  invalidation: InvalidationMode | 'auto'
}

/** Keeps the copies in step with Redis. This joins the parts that do so. */
export class Coherence {
  readonly links: Links
  readonly filler: Filler
  readonly auditor: Auditor
  readonly fence: Fence
  readonly broadcasts: Broadcasts
  readonly #confirmations: Confirmations
  readonly #parts: CoherenceParts
  #announcesWrites: boolean

  constructor(parts: CoherenceParts) {
    const channels = new Map<string, OnMessage>([
      [invalidationChannel(parts.topology.db), (message, link) => this.broadcasts.receive(message, link)],
      [ackChannel(parts.instance), (message) => this.#confirmations.receive(message)],
    ])
    const links = new Links({ ...parts, channels }, parts.events)
    this.#parts = parts
    this.links = links
    this.auditor = new Auditor({ ...parts, random: Math.random })
    this.filler = new Filler({ ...parts, links, auditor: this.auditor })
    this.fence = new Fence(links, parts.tier, parts.clock, parts.maxStaleMs)
    this.broadcasts = new Broadcasts({ ...parts, links })
    this.#confirmations = new Confirmations({ ...parts, links })
    this.#announcesWrites = parts.invalidation === 'broadcast'
    parts.events.on('serving', () => {
      this.#announcesWrites = links.all().some(({ terms }) => terms?.mode === 'broadcast')
    })
  }

  /** Whether writes through `cache.client` must be broadcast. */
  get announcesWrites(): boolean {
    return this.#announcesWrites
  }

  /** Makes a copy of an entry. Without a counter it is held whether hot or not, and its hits are not counted. */
  fillEntry(
    id: string,
    counter: Counter | undefined,
    decode: (bytes: Buffer | null) => Content | undefined,
  ): Promise<void> {
    return this.filler.fill({
      id,
      name: entryName(this.#parts.app, id),
      counter,
      signature: ENTRY,
      read: READ_ENTRY,
      keep: (bytes) => decode(bytes as Buffer | null),
    })
  }

  /** Resolves once no instance can serve what these keys held before this call. It never rejects. */
  confirm(names: readonly string[]): Promise<void> {
    return this.#confirmations.confirm(names)
  }

  async close(): Promise<void> {
    this.auditor.close()
    await Promise.all([this.broadcasts.flush(), this.links.close()])
  }
}
