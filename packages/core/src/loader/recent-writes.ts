import { LRUCache } from 'lru-cache'
import { At } from '../codec/envelope.js'
import type { Link } from '../coherence/link.js'
import type { RedisNode } from '../driver/node.js'
import type { Parts } from './parts.js'

const MOST_WRITES = 10_000
const MOST_CHARACTERS = 2 << 20
/** Longer than a master that is cut off goes on taking writes, at the default time-outs of Sentinel and Cluster. */
const KEPT_MS = 60_000

/** Tells one server process from any other, and where INFO is allowed, from itself after a restart. */
function serverOf(link: Link | undefined): string | undefined {
  return link?.terms?.server.runId ?? link?.terms?.server.peer
}

interface Write {
  node: RedisNode | undefined
  /** The process that took it, if its link was up. */
  server: string | undefined
  /** The id of the entry that a `set` stored. */
  token: string | undefined
  at: number
}

/**
 * Redis replicates asynchronously, so a failover can undo a write that it has confirmed:
 *   1. the master deletes v1 and says so;  2. it dies before its replica hears;  3. the replica takes over, with v1.
 * A restart from a snapshot does the same. So this instance's latest sets and invalidations are remembered,
 * and checked when another server has taken the place of the one that confirmed them.
 */
export class RecentWrites {
  readonly #parts: Parts
  readonly #onUndone: (name: string) => void
  #writes: LRUCache<string, Write> | undefined

  constructor(parts: Parts, onUndone: (name: string) => void) {
    this.#parts = parts
    this.#onUndone = onUndone
    parts.events.on('serving', () => void this.#review())
  }

  /** Call it when Redis has confirmed a write: with a `token` a set, and otherwise a deletion. */
  add(name: string, token?: string): void {
    const { commands, coherence, clock } = this.#parts
    const server = serverOf(coherence.links.of(name))
    this.#writes ??= new LRUCache({
      max: MOST_WRITES,
      maxSize: MOST_CHARACTERS,
      sizeCalculation: (_, name) => name.length,
    })
    this.#writes.set(name, { node: commands.topology.nodeOf(name), server, token, at: clock.now() })
  }

  async #review(): Promise<void> {
    const { coherence, reads, clock } = this.#parts
    const doubted = [...(this.#writes ?? [])].filter(([name, { node, server, at }]) => {
      const link = coherence.links.of(name)
      if (link === undefined || link.node === node || clock.now() > at + KEPT_MS) return false
      return serverOf(link) !== server
    })
    if (doubted.length === 0) return
    const readings = await reads.get(doubted.map(([name]) => name))
    doubted.forEach(([name, write], place) => {
      if (this.#writes?.peek(name) !== write) return
      this.#writes.delete(name)
      const found = readings[place]
      const isIntact = Buffer.isBuffer(found) && found.toString('latin1', At.id, At.holder) === write.token
      if (found !== null && !isIntact) this.#onUndone(name)
    })
  }
}
