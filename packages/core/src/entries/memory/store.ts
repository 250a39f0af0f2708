import { LRUCache } from 'lru-cache'
import type { Clock } from '../../base/clock.js'
import { onAppTimers } from '../../base/schedule.js'
import { newToken } from '../../base/token.js'
import type { Stamp } from '../../codec/envelope.js'
import { isFamilyVersion, isTagVersion, SWEEP_VERSION } from '../keys.js'
import type { BloomBits } from '../store/bits.js'
import type { Value } from '../store/claims.js'
import type { StoreDeps } from '../store/deps.js'
import { memberOf } from '../store/members.js'
import type { EntryStore, LoadStart, Servers, Unlinked, VersionedKeys } from '../store/store.js'
import type { Version } from '../store/versions.js'
import { MemoryBloomBits } from './bits.js'
import { MemoryClaims } from './claims.js'
import { Keyspace } from './keyspace.js'

const MAX_TAGS = 10_000
const MAX_FAMILIES = 10_000

const NO_SERVERS: Servers = {
  down: 0,
  problem: undefined,
  mayFailOver: false,
  replicated: async () => {},
  open: () => undefined,
  of: () => undefined,
  isInStepWith: () => false,
  onServer() {},
  onChange() {},
}

/** The store in this process's memory. It never fails and waits for nothing, and its time is the cache's clock. */
export class MemoryStore implements EntryStore {
  readonly prefix: string
  readonly isShared = false
  readonly reads: Keyspace
  readonly claims: MemoryClaims
  readonly servers = NO_SERVERS
  readonly journal = undefined
  readonly schedule = onAppTimers
  readonly #keyspace: Keyspace
  readonly #clock: Clock
  /** Invalidations of tags are numbered. These are the latest number, and the latest that is no longer remembered. */
  #tagSerial = 0
  #forgottenSerial = 0
  readonly #tagSerials = new LRUCache<string, number>({
    max: MAX_TAGS,
    dispose: (serial, _, reason) => {
      if (reason === 'evict') this.#forgottenSerial = serial
    },
  })
  /**
   * If a family's list of versions is evicted, its members could miss invalidations, so all entries are
   * cleared.
   */
  readonly #liveVersions = new LRUCache<string, Set<string>>({
    max: MAX_FAMILIES,
    dispose: (_, __, reason) => reason === 'evict' && this.#keyspace.clear(),
  })
  #sweeps = 0

  constructor({ prefix, tier, clock }: StoreDeps, maxBytes: number) {
    this.prefix = prefix
    this.reads = this.#keyspace = new Keyspace(clock, maxBytes)
    this.claims = new MemoryClaims(this.#keyspace, clock, (name) => tier.drop(name))
    this.#clock = clock
  }

  now(): number {
    return this.#clock.now()
  }

  offsetOf(): number {
    return 0
  }

  async stamp(items: VersionedKeys): Promise<Map<string, Version>> {
    const [first] = items
    const member = first?.versions.some(isFamilyVersion) && memberOf(first.key)
    if (member) {
      const listed = this.#liveVersions.get(member.family) ?? new Set()
      this.#liveVersions.set(member.family, listed.add(member.version))
    }
    return this.#versionsOf(items.flatMap(({ versions }) => versions))
  }

  /** A version lasts until it is invalidated or evicted. */
  async keep(): Promise<void> {}

  async beginLoad(claiming: () => Promise<boolean>): Promise<LoadStart | undefined> {
    if (!(await claiming())) return undefined
    const sweep = this.#sweeps > 0 ? this.#stampOf(SWEEP_VERSION) : undefined
    return { isSweepKnown: true, sweep, tagLog: String(this.#tagSerial) }
  }

  async stampAddedTags(ids: Set<string>, { tagLog }: LoadStart): Promise<Map<string, Version>> {
    const isUntouched = (id: string) => (this.#tagSerials.peek(id) ?? this.#forgottenSerial) <= Number(tagLog)
    return this.#versionsOf([...ids].filter(isUntouched))
  }

  async forceClaim(token: string, name: string): Promise<void> {
    this.claims.forceClaim(token, name)
  }

  async put(token: string, values: Value[]): Promise<void> {
    this.claims.store(token, values)
  }

  async unlink(names: string[]): Promise<Unlinked> {
    for (const name of names) {
      const id = name.slice(this.prefix.length)
      if (isTagVersion(id)) this.#tagSerials.set(id, ++this.#tagSerial)
      this.#keyspace.delete(name)
    }
    return { failed: new Set() }
  }

  async liveVersions(family: string): Promise<string[]> {
    return [...(this.#liveVersions.get(family) ?? [])]
  }

  async *scan(prefix: string): AsyncGenerator<string[]> {
    yield this.#keyspace.names().filter((name) => name.startsWith(prefix))
  }

  async sweep(work: () => Promise<void>): Promise<void> {
    this.#sweeps++
    try {
      await work()
    } finally {
      this.#sweeps--
      this.#keyspace.delete(this.prefix + SWEEP_VERSION)
    }
  }

  bits(name: string): BloomBits {
    return new MemoryBloomBits(name, this.#clock)
  }

  close(): void {
    this.#keyspace.clear()
  }

  #versionsOf(ids: string[]): Map<string, Version> {
    return new Map(ids.map((id) => [id, { stamp: this.#stampOf(id), until: Number.POSITIVE_INFINITY }]))
  }

  #stampOf(id: string): Stamp {
    const known = this.#keyspace.read(this.prefix + id)
    const version = known?.toString() ?? newToken()
    // `Buffer.from` would keep a whole pool of 8 KiB alive.
    if (!known) this.#keyspace.write(this.prefix + id, Buffer.alloc(version.length, version))
    return [id, version]
  }
}
