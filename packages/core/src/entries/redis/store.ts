import { onRealTimers } from '../../base/schedule.js'
import { Commands } from '../../driver/commands.js'
import { MgetBatcher } from '../../driver/mget-batcher.js'
import { isDenial } from '../../driver/refusal.js'
import { isFamilyVersion, isTagVersion, withPlainKeys } from '../keys.js'
import type { BloomBits } from '../store/bits.js'
import type { Value } from '../store/claims.js'
import type { StoreDeps } from '../store/deps.js'
import { LEASE_MS } from '../store/limits.js'
import type { EntryStore, JournalStore, LoadStart, Servers, Unlinked, VersionedKeys } from '../store/store.js'
import type { Version } from '../store/versions.js'
import { RedisBloomBits } from './bits.js'
import { RedisClaims } from './claims.js'
import { journalStoreOf } from './journal.js'
import { LiveVersions } from './live-versions.js'
import { InvalidationPublisher } from './publisher.js'
import { Replicas } from './replicas.js'
import { serversOf } from './servers.js'
import { Sweeps } from './sweeps.js'
import { TagLog } from './tag-log.js'
import { Versions } from './versions.js'

const KEYS_PER_UNLINK = 500

/** The store on Redis. The files of this folder hold every command and script that entries send. */
export class RedisStore implements EntryStore {
  readonly prefix: string
  readonly isShared = true
  readonly reads: MgetBatcher
  readonly claims: RedisClaims
  readonly servers: Servers
  readonly journal: JournalStore
  readonly schedule = onRealTimers
  readonly #commands: Commands
  readonly #versions: Versions
  readonly #liveVersions: LiveVersions
  readonly #sweeps: Sweeps
  readonly #publisher: InvalidationPublisher
  readonly #tagLog: TagLog
  readonly #replicas: Replicas

  constructor({ prefix, topology, timeoutMs, own, tier, mayPublish, events, clock }: StoreDeps) {
    const commands = new Commands(topology, clock, events, timeoutMs)
    this.prefix = prefix
    this.#commands = commands
    this.reads = new MgetBatcher(commands)
    this.#publisher = new InvalidationPublisher(commands, tier, events, mayPublish)
    this.claims = new RedisClaims(prefix, commands, this.#publisher)
    this.#replicas = new Replicas(prefix, commands)
    this.servers = serversOf(commands, this.#replicas)
    this.journal = journalStoreOf(prefix, commands)
    this.#versions = new Versions(prefix, commands, own, clock)
    this.#liveVersions = new LiveVersions(prefix, commands, clock)
    this.#sweeps = new Sweeps(prefix, commands, this.#publisher)
    this.#tagLog = new TagLog(prefix, commands, clock)
  }

  now(name: string): number {
    return this.#commands.now(name)
  }

  offsetOf(name: string): number {
    return this.#commands.offsetOf(name)
  }

  async stamp(items: VersionedKeys, lastsMs: number): Promise<Map<string, Version | Error>> {
    const ids = new Set<string>()
    for (const { versions } of items) for (const id of versions) ids.add(id)
    if (ids.size === 0) return new Map()
    const current = this.#versions.current(ids)
    const [family = ''] = ids
    if (!isFamilyVersion(family)) return current
    const version = current.then((versions) => versions.get(family))
    try {
      const isRetired = await this.#listVersion(items[0]?.key as string, family, lastsMs, version)
      return await (isRetired ? this.#versions.current(ids) : current)
    } catch (error) {
      return (await current).set(family, error as Error)
    }
  }

  keep(wanted: Iterable<readonly [Version, number]>): Promise<void> {
    return this.#versions.keep(wanted)
  }

  /**
   * A single server runs commands in order, so the claims and the start state share one round trip. The state
   * is read again if a script had to be resent meanwhile, since the claim may then have run after it.
   */
  async beginLoad(claiming: () => Promise<boolean>): Promise<LoadStart | undefined> {
    const { reruns, topology } = this.#commands
    const claimed = claiming()
    const early = topology.sharding.isSharded ? undefined : this.#readLoadStart()
    if (!(await claimed)) return undefined
    return early && reruns === this.#commands.reruns ? early : this.#readLoadStart()
  }

  async stampAddedTags(ids: Set<string>, { tagLog }: LoadStart): Promise<Map<string, Version | Error>> {
    const versions = await this.#versions.current(ids)
    const invalidated = tagLog === undefined ? undefined : await this.#tagLog.since(tagLog)
    for (const id of invalidated ?? ids) versions.delete(id)
    return versions
  }

  forceClaim(token: string, name: string): Promise<unknown> {
    const publish = () => this.#publisher.mayPublish(name) && this.#publisher.publish([name])
    return this.#inOrder(this.claims.forceClaim(token, name), publish)
  }

  async put(
    token: string,
    values: Value[],
    versions: Map<string, Version | Error>,
    listedMs: number,
  ): Promise<void> {
    const wanted = new Map<Version, number>()
    let longestMs = 0
    for (const { stamps, keyMs } of values) {
      longestMs = Math.max(longestMs, keyMs)
      for (const [id] of stamps) {
        const version = versions.get(id)
        if (version && 'until' in version) wanted.set(version, Math.max(wanted.get(version) ?? 0, keyMs))
      }
    }
    // If the loader chose a longer TTL than its family's version was listed for, the listing is extended.
    const [first] = values
    const [id = ''] = first?.stamps[0] ?? []
    if (first && longestMs > listedMs && isFamilyVersion(id)) {
      const key = first.name.slice(this.prefix.length)
      await this.#listVersion(key, id, longestMs + LEASE_MS, Promise.resolve(versions.get(id)))
    }
    await Promise.all([wanted.size > 0 && this.#versions.keep(wanted), this.claims.store(token, values)])
  }

  async unlink(names: string[]): Promise<Unlinked> {
    const commands = this.#commands
    const result: Unlinked = { failed: new Set() }
    const failing = (group: string[]) => (cause: unknown) => {
      for (const name of group) result.failed.add(name)
      result.cause = cause
    }
    const idOf = (name: string) => name.slice(this.prefix.length)
    const tags = names.filter((name) => isTagVersion(idOf(name)))
    const append = () =>
      this.#tagLog.append(tags.map(idOf)).catch((error) => isDenial(error) || failing(tags)(error))
    const remove = () =>
      Promise.all(
        commands
          .groupForWrite(names, String, KEYS_PER_UNLINK)
          .map((group) => commands.send(group[0] as string, 'unlink', group).catch(failing(group))),
      )
    await this.#inOrder(tags.length > 0 ? this.#inOrder(append(), remove) : remove(), () => {
      // The keys on nodes that answered are published, even if another node failed.
      const deleted = names.filter((name) => !result.failed.has(name) && this.#publisher.mayPublish(name))
      return (
        deleted.length > 0 &&
        this.#publisher.publish(withPlainKeys(this.prefix, deleted)).catch(failing(deleted))
      )
    })
    return result
  }

  liveVersions(family: string): Promise<string[] | undefined> {
    return this.#liveVersions.read(family)
  }

  scan(prefix: string): AsyncIterable<string[]> {
    return this.#commands.scan(prefix)
  }

  sweep(work: () => Promise<void>): Promise<void> {
    return this.#sweeps.during(work)
  }

  bits(name: string): BloomBits {
    return new RedisBloomBits(this.prefix, name, this.#commands)
  }

  close(): void {
    this.#replicas.close()
    this.#commands.close()
  }

  /**
   * Makes `next` take effect after `first`. A single server runs both in order, so they share a round trip; shards
   * have to be waited for. It rejects if either does.
   */
  async #inOrder(first: Promise<unknown>, next: () => unknown): Promise<void> {
    if (this.#commands.topology.sharding.isSharded) await first
    await Promise.all([first, next()])
  }

  /** Lists a member's `version` as live. If the list turns out to have been lost, it retires the family and resolves to true. */
  async #listVersion(
    key: string,
    familyId: string,
    ms: number,
    version: Promise<Version | Error | undefined>,
  ): Promise<boolean> {
    const wasLost = await this.#liveVersions.add(key, ms, version)
    if (wasLost) await this.unlink([this.prefix + familyId])
    return wasLost
  }

  async #readLoadStart(): Promise<LoadStart> {
    const [sweep, tagLog] = await Promise.allSettled([this.#sweeps.stamp(), this.#tagLog.position()])
    return {
      isSweepKnown: sweep.status === 'fulfilled',
      sweep: sweep.status === 'fulfilled' ? sweep.value : undefined,
      tagLog: tagLog.status === 'fulfilled' ? tagLog.value : undefined,
    }
  }
}
