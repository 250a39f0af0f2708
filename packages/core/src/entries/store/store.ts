import type { Clock } from '../../base/clock.js'
import type { Events } from '../../base/events.js'
import type { Stamp } from '../../codec/envelope.js'
import type { Commands } from '../../driver/commands.js'
import { Reads } from '../../driver/reads.js'
import { isDenial } from '../../driver/refusal.js'
import type { LocalTier } from '../../local/tier.js'
import { isFamilyVersion, isTagVersion, RESERVED } from '../keys.js'
import { Announcer } from './announcer.js'
import { Claims, type Value } from './claims.js'
import { LEASE_MS } from './limits.js'
import { LiveVersions } from './live-versions.js'
import { Lookup, type OwnWrites } from './lookup.js'
import { Sweeps } from './sweeps.js'
import { TagLog } from './tag-log.js'
import { type Version, Versions } from './versions.js'

const KEYS_PER_UNLINK = 500

/** Where things stood once a load had its claims. */
export interface Outset {
  at: number
  /** False if Redis did not say whether a sweep was running. */
  isKnown: boolean
  /** Set if one was. */
  sweep: Stamp | undefined
  /** Undefined if Redis did not say. */
  tagLog: string | undefined
}

/** Keys that are loaded or set together, with the ids of the versions that each depends on. */
type Dependent = readonly { key: string; versions: readonly string[] }[]

/** All that one app's entries keep in Redis. It knows how things are stored, and nothing of callers or copies. */
export class EntryStore {
  /** An entry's name is this, then its key. */
  readonly prefix: string
  readonly commands: Commands
  readonly reads: Reads
  readonly lookup: Lookup
  readonly claims: Claims
  readonly versions: Versions
  readonly liveVersions: LiveVersions
  readonly sweeps: Sweeps
  readonly announcer: Announcer
  readonly #tagLog: TagLog
  readonly #clock: Clock

  constructor(
    prefix: string,
    commands: Commands,
    own: OwnWrites,
    tier: LocalTier,
    events: Events,
    clock: Clock,
  ) {
    this.prefix = prefix
    this.commands = commands
    this.reads = new Reads(commands)
    this.announcer = new Announcer(commands, tier, events)
    this.lookup = new Lookup(prefix, this.reads, own, events)
    this.claims = new Claims(prefix, commands, this.announcer)
    this.versions = new Versions(prefix, commands, own, clock)
    this.liveVersions = new LiveVersions(prefix, commands, clock)
    this.sweeps = new Sweeps(prefix, commands, this.announcer)
    this.#tagLog = new TagLog(prefix, commands)
    this.#clock = clock
  }

  /**
   * The versions that these keys depend on. Call it before their values are read from the database, so that a later
   * change kills them. `lastsMs` is how long from now the entries are meant to stay. It never rejects.
   */
  async stamp(items: Dependent, lastsMs: number): Promise<Map<string, Version | Error>> {
    const ids = new Set<string>()
    for (const { versions } of items) for (const id of versions) ids.add(id)
    if (ids.size === 0) return new Map()
    const current = this.versions.current(ids)
    const [family = ''] = ids
    if (!isFamilyVersion(family)) return current
    const generation = current.then((versions) => (versions.get(family) as Partial<Version>).stamp?.[1])
    try {
      if (!(await this.liveVersions.add(items[0]?.key as string, lastsMs, generation))) return await current
      await this.unlink([this.prefix + family])
      return await this.versions.current(ids)
    } catch (error) {
      return (await current).set(family, error as Error)
    }
  }

  /** Reads the outset behind the claims that `claiming` asks for. One server does both in one round trip. */
  async outset(claiming: () => Promise<boolean>): Promise<Outset | undefined> {
    const { reruns, topology } = this.commands
    const claimed = claiming()
    const early = topology.isCluster ? undefined : this.#readOutset()
    if (!(await claimed)) return undefined
    return early && reruns === this.commands.reruns ? early : this.#readOutset()
  }

  /** The versions of tags that a loader has named. Those that may have been invalidated since the outset are left out. */
  async stampLate(ids: Set<string>, { tagLog, at }: Outset): Promise<Map<string, Version | Error>> {
    const versions = await this.versions.current(ids)
    const invalidated =
      tagLog === undefined ? undefined : await this.#tagLog.since(tagLog, this.#clock.now() - at)
    for (const id of invalidated ?? ids) versions.delete(id)
    return versions
  }

  /** Stores the values under their claims, and makes what they depend on last as long as they do. */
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
    // A loader has asked for a longer TTL than its family was listed for.
    const [first] = values
    const [id = '', generation] = first?.stamps[0] ?? []
    if (first && longestMs > listedMs && isFamilyVersion(id)) {
      await this.liveVersions.add(
        first.name.slice(this.prefix.length),
        longestMs + LEASE_MS,
        Promise.resolve(generation),
      )
    }
    await Promise.all([wanted.size > 0 && this.versions.keep(wanted), this.claims.store(token, values)])
  }

  /** Deletes the keys and tells every instance. Resolves to those for which Redis did not confirm that, with the cause. */
  async unlink(names: string[]): Promise<{ failed: Set<string>; cause?: unknown }> {
    const { commands, announcer } = this
    const result: { failed: Set<string>; cause?: unknown } = { failed: new Set() }
    const failing = (group: string[]) => (cause: unknown) => {
      for (const name of group) result.failed.add(name)
      result.cause = cause
    }
    const tags = names.filter((name) => isTagVersion(name.slice(this.prefix.length)))
    const noted =
      tags.length > 0 &&
      this.#tagLog
        .note(tags.map((name) => name.slice(this.prefix.length)))
        .catch((error) => isDenial(error) || failing(tags)(error))
    if (noted && commands.topology.isCluster) await noted
    const unlinks = commands
      .group(names, String, KEYS_PER_UNLINK)
      .map((group) => commands.send(group[0] as string, 'unlink', group).catch(failing(group)))
    const deleted = Promise.all([noted, ...unlinks])
    if (commands.topology.isCluster) await deleted
    // The keys of a node that answered are done with, even if another did not.
    const told = names.filter((name) => !result.failed.has(name))
    await Promise.all([
      deleted,
      told.length > 0 && announcer.publish(this.withPlainKeys(told)).catch(failing(told)),
    ])
    return result
  }

  /** The copies that `cache.client` has of the caller's own keys go too. Those keys are never deleted (P10). */
  withPlainKeys(names: string[]): string[] {
    const ids = names.map((name) => name.slice(this.prefix.length))
    return names.concat(ids.filter((id) => !id.startsWith(RESERVED)))
  }

  /** The names of the entries and claims that start with `prefix`, a page at a time; `withVersions` adds those. */
  async *scan(prefix: string, withVersions = false): AsyncGenerator<string[]> {
    const isWanted = (id: string) =>
      !id.startsWith(RESERVED) || (withVersions && (isTagVersion(id) || isFamilyVersion(id)))
    for await (const names of this.commands.scan(prefix)) {
      yield names.filter((name) => isWanted(name.slice(this.prefix.length)))
    }
  }

  async #readOutset(): Promise<Outset> {
    const at = this.#clock.now()
    const [sweep, tagLog] = await Promise.allSettled([this.sweeps.stamp(), this.#tagLog.position()])
    return {
      at,
      isKnown: sweep.status === 'fulfilled',
      sweep: sweep.status === 'fulfilled' ? sweep.value : undefined,
      tagLog: tagLog.status === 'fulfilled' ? tagLog.value : undefined,
    }
  }
}
