import { LRUCache } from 'lru-cache'
import type { Clock } from '../../base/clock.js'
import { type Identity, isSameProcess } from '../../driver/identity.js'
import { NameFilter } from './name-filter.js'

const MAX_WRITES = 10_000
const MAX_CHARACTERS = 2 << 20
/** Longer than a master that is cut off goes on taking writes, at the default time-outs of Sentinel and Cluster. */
const AT_RISK_MS = 60_000

/** The writes that one server process has confirmed. */
interface ServerWrites {
  server: Identity | undefined
  /** The key of the latest write. A different server that now owns this key has replaced this one. */
  lastName: string
  lastAt: number
  /** The time of the newest write that no longer fits in the list of names. */
  overflowAt: number
}

interface Write {
  serverWrites: ServerWrites
  /** The id of the entry that a `set` stored. */
  token: string | undefined
  at: number
}

/** The writes that a new server may have lost. */
export interface WritesAtRisk {
  /** The keys that were deleted, or the ids that were added. */
  names: string[]
  /** The keys that were set, each with the write id that its entry should have. */
  sets: Map<string, string>
  /** Set if more writes are at risk than are remembered by name. It tells a scan which keys to delete. */
  matches: ((name: string) => boolean) | undefined
}

/**
 * Remembers this instance's latest sets and invalidations, or its additions to one Bloom filter. Redis replicates
 * asynchronously, so a failover can undo a write that it has confirmed:
 *   1. The master deletes a key, and replies.
 *   2. It dies before the deletion reaches its replica.
 *   3. The replica takes over, and still has the key.
 * A failover puts the old master's last minute of writes at risk. A restart, from a snapshot of unknown age,
 * puts all of them at risk. The latest writes are kept by name, and older ones of the last minute or two in a
 * Bloom filter.
 */
export class RecentWrites {
  readonly #clock: Clock
  readonly #byServer = new Map<Identity | undefined, ServerWrites>()
  #writes: LRUCache<string, Write> | undefined
  /** Filters of the names that no longer fit in `#writes`, newest first. Each covers one minute of writes. */
  #filters: NameFilter[] = []
  #filterFrom = Number.NEGATIVE_INFINITY

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** One key for each server that has confirmed a write, by which to connect to it or to its replacement. */
  get samples(): string[] {
    return Array.from(this.#byServer.values(), ({ lastName }) => lastName)
  }

  /** Like `samples`, for the servers whose latest write is recent enough for a failover to undo. */
  get samplesAtRisk(): string[] {
    const from = this.#clock.now() - AT_RISK_MS
    return [...this.#byServer.values()].filter(({ lastAt }) => lastAt >= from).map(({ lastName }) => lastName)
  }

  /** Call it when `server` has confirmed a write: with a `token` a set, and otherwise one that is safe to repeat. */
  add(name: string, server: Identity | undefined, token?: string): void {
    const at = this.#clock.now()
    const serverWrites = this.#byServer.get(server) ?? this.#begin(server)
    serverWrites.lastName = name
    serverWrites.lastAt = at
    this.#writes ??= new LRUCache({
      max: MAX_WRITES,
      maxSize: MAX_CHARACTERS,
      sizeCalculation: (_, name) => name.length,
      dispose: (write, name, reason) => reason === 'evict' && this.#overflow(name, write),
    })
    this.#writes.set(name, { serverWrites, token, at })
  }

  /** `server` now answers for the keys that it `owns`. Forgets the writes that are in doubt, and returns them. */
  takeWritesAtRisk(server: Identity, owns: (name: string) => boolean): WritesAtRisk {
    const atRisk: WritesAtRisk = { names: [], sets: new Map(), matches: undefined }
    const startedAt = this.#clock.now() - (server.uptimeMs ?? Number.POSITIVE_INFINITY)
    const isOther = (serverWrites: ServerWrites) => !isSameProcess(serverWrites.server, server)
    // Redis gives its uptime in whole seconds.
    const atRiskFrom = ({ lastAt }: ServerWrites) =>
      startedAt > lastAt - 1000 ? Number.NEGATIVE_INFINITY : lastAt - AT_RISK_MS
    for (const [name, { serverWrites, token, at }] of [...(this.#writes ?? [])]) {
      if (!isOther(serverWrites) || !owns(name)) continue
      this.#writes?.delete(name)
      if (at < atRiskFrom(serverWrites)) continue
      if (token === undefined) atRisk.names.push(name)
      else atRisk.sets.set(name, token)
    }
    const filters = this.#filters
    for (const serverWrites of this.#byServer.values()) {
      if (!isOther(serverWrites) || !owns(serverWrites.lastName)) continue
      this.#byServer.delete(serverWrites.server)
      if (serverWrites.overflowAt <= atRiskFrom(serverWrites)) continue
      // Writes to other servers may have rotated the filters past the time that is at risk here. If so, all
      // of this server's keys have to go.
      const isInFilters = filters.length < 2 || atRiskFrom(serverWrites) >= this.#filterFrom - AT_RISK_MS
      atRisk.matches =
        isInFilters && atRisk.matches !== owns
          ? (name) => filters.some((one) => one.has(name)) && owns(name)
          : owns
    }
    return atRisk
  }

  #begin(server: Identity | undefined): ServerWrites {
    const known = [...this.#byServer.values()].find((serverWrites) =>
      isSameProcess(serverWrites.server, server),
    )
    const serverWrites = known ?? { server, lastName: '', lastAt: 0, overflowAt: Number.NEGATIVE_INFINITY }
    this.#byServer.delete(serverWrites.server)
    serverWrites.server = server
    this.#byServer.set(server, serverWrites)
    return serverWrites
  }

  #overflow(name: string, { serverWrites, at }: Write): void {
    if (at >= this.#filterFrom + AT_RISK_MS) {
      this.#filters = [new NameFilter(), ...this.#filters.slice(0, 1)]
      this.#filterFrom = at
    }
    this.#filters[0]?.add(name)
    serverWrites.overflowAt = at
  }
}
