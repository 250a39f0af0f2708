import { checkBoolean, checkFunction, checkInteger, checkObject } from '../base/check.js'
import { HotkeepError } from '../base/errors.js'
import type { LocalTier } from '../local/tier.js'
import { type Call, checkMap, type VersionsOf, versionsOfTags } from './call.js'
import type { Entries } from './entries.js'
import { type BloomFilter, checkBloom } from './filters/bloom.js'
import { heldEntry } from './held.js'
import { checkArray, checkKey, checkLabel, familyVersion, type Id, idText, listOf } from './keys.js'
import { type BatchContext, contextByKey, contextOf, type LoadContext } from './load/context.js'
import {
  type BatchLoader,
  type ConfirmOptions,
  checkSignal,
  type EntrySettings,
  type InvalidateOptions,
  type LoadOptions,
  parseInvalidateOptions,
  parseSettings,
  REUSABLE_OPTIONS,
} from './options.js'
import type { Intent } from './write/journal.js'
import type { Writes } from './write/writes.js'

/** A family that only invalidates needs nothing but its `version`; `set` needs `ttl`; reads need a loader too. */
export interface FamilyOptions<Key extends Id, T> extends Partial<Omit<LoadOptions<Key>, 'signal'>> {
  /** The last part of each key. Raise it with the code when the value's shape changes. Default 1. */
  version?: number | undefined
  load?: ((id: Key, context: LoadContext) => T | PromiseLike<T>) | undefined
  /** Loads several at once, into a Map by id. A family needs only one of the two loaders. */
  loadMany?: BatchLoader<T, Key> | undefined
}

export interface ReadOptions {
  signal?: AbortSignal | undefined
}

const FAMILY_OPTIONS = [...REUSABLE_OPTIONS, 'version', 'load', 'loadMany']

/** Entries of one kind, under keys `name:id:v1`, that share their options and loader and can be retired together. */
export class Family<Key extends Id = Id, T = unknown, Value = unknown> {
  readonly name: string
  readonly #tier: LocalTier
  readonly #entries: Entries
  readonly #writes: Writes
  readonly #options: FamilyOptions<Key, T>
  readonly #settings: EntrySettings | undefined
  readonly #bloom: BloomFilter | undefined
  readonly #suffix: string
  readonly #versionsOf: VersionsOf<Key>

  /** Use `cache.family(name, options)`. */
  constructor(
    tier: LocalTier,
    entries: Entries,
    writes: Writes,
    name: string,
    options: FamilyOptions<Key, T>,
  ) {
    const { version = 1, bloom, load, loadMany, ...stored } = checkObject(options, 'options', FAMILY_OPTIONS)
    if (load !== undefined) checkFunction(load, 'load')
    if (loadMany !== undefined) checkFunction(loadMany, 'loadMany')
    this.name = checkKey(checkLabel(name, "a family's name"), "a family's name")
    this.#tier = tier
    this.#entries = entries
    this.#writes = writes
    this.#options = { ...options }
    const stores = load || loadMany || Object.keys(stored).length > 0
    this.#settings = stores ? parseSettings(stored, FAMILY_OPTIONS) : undefined
    this.#bloom = checkBloom(bloom)
    this.#suffix = `:v${checkInteger(version, 'version', 0, Number.MAX_SAFE_INTEGER)}`
    const own = [familyVersion(name)]
    const tagged = versionsOfTags(options.tags)
    this.#versionsOf = options.tags ? (id) => own.concat(tagged(id)) : () => own
    writes.families.add(name, this.#suffix)
  }

  /** The member's key, as `cache.invalidate`, `cache.entryKey` and rules know it. */
  key(id: Key): string {
    return `${this.name}:${idText(id)}${this.#suffix}`
  }

  get(id: Key, options?: ReadOptions): Promise<Value> {
    try {
      const settings = options === undefined ? this.#settings : undefined
      const key = this.key(id)
      const held = settings && heldEntry(this.#tier, key)
      if (settings && held?.canServe(this.#versionsOf(id), settings))
        return held.answer(key, settings.frozen) as Promise<Value>
    } catch (error) {
      return Promise.reject(error)
    }
    return this.#read([id], options, true).then((values) => values[0] as Value)
  }

  /** In the order of `ids`. */
  getMany(ids: readonly Key[], options?: ReadOptions): Promise<Value[]> {
    return this.#read(ids, options, false) as Promise<Value[]>
  }

  /** Like `cache.set`. It also adds the id to the family's Bloom filter. */
  async set(id: Key, value: T, options: ConfirmOptions = {}): Promise<void> {
    const { confirm = false } = checkObject(options, 'options', ['confirm'])
    const write = {
      key: checkKey(this.key(id)),
      value,
      versions: this.#versionsOf(id),
      settings: this.#settings ?? this.#throwMissing('a ttl'),
      confirm: checkBoolean(confirm, 'confirm'),
    }
    await Promise.all([this.#writes.set(write), this.#bloom?.add(id)])
  }

  /** Like `cache.invalidate`, under every live `version`. It also adds the ids to the family's Bloom filter, as the change may be an insert. */
  async invalidate(ids: Key | readonly Key[], options?: InvalidateOptions): Promise<void> {
    await this.#writes.invalidate(...this.#invalidation(ids, options))
  }

  /** Like `cache.invalidateAfter`. */
  async invalidateAfter<Written>(
    ids: Key | readonly Key[],
    write: () => Written | PromiseLike<Written>,
    options?: InvalidateOptions,
  ): Promise<Written> {
    return this.#writes.invalidateAfter(checkFunction(write, 'write'), ...this.#invalidation(ids, options))
  }

  /** Invalidates every member, of every `version`, on all instances, with one command and no scan. */
  async retire(options?: InvalidateOptions): Promise<void> {
    const { againMs, confirm } = parseInvalidateOptions(options)
    await this.#writes.invalidate({ ids: [familyVersion(this.name)], againMs }, confirm)
  }

  #invalidation(ids: Key | readonly Key[], options: unknown): [Intent, confirm: boolean] {
    const { againMs, confirm } = parseInvalidateOptions(options)
    const texts = listOf(ids, idText)
    const keys = texts.map((text) => checkKey(this.key(text as Key)))
    return [{ ids: keys, againMs, additions: this.#bloom && [this.#bloom.name, texts] }, confirm]
  }

  async #read(ids: readonly Key[], options: ReadOptions = {}, isSingle: boolean): Promise<unknown[]> {
    const { load, loadMany } = this.#options
    const settings = (load ?? loadMany) && this.#settings
    const keys = checkArray(ids, 'ids').map((id) => this.key(id as Key))
    const byKey = new Map(keys.map((key, index) => [key, ids[index] as Key]))
    const idOf = (key: string) => byKey.get(key) as Key
    const call: Call = {
      settings: settings ?? this.#throwMissing('a loader'),
      loader: load ?? loadMany,
      load: (missing, context) => this.#load(missing.map(idOf), context, isSingle),
      versionsOf: (key) => this.#versionsOf(idOf(key)),
      bloom: this.#bloom && { filter: this.#bloom, idOf: (key) => idText(idOf(key)) },
      signal: checkSignal(checkObject(options, 'options', ['signal']).signal),
    }
    // Without a batch loader each member is a load of its own, so that the cap still counts queries.
    if (loadMany || keys.length <= 1) return this.#entries.many(keys, call)
    return (await Promise.all(keys.map(async (key) => this.#entries.many([key], call)))).map(
      ([value]) => value,
    )
  }

  async #load(ids: Key[], context: BatchContext, isSingle: boolean): Promise<unknown[]> {
    const { load, loadMany } = this.#options
    if (load && (isSingle || !loadMany))
      return [await load(ids[0] as Key, contextOf(this.key(ids[0] as Key), context))]
    const loaded = checkMap(
      await loadMany?.(
        [...ids],
        contextByKey(context, (id) => this.key(id)),
      ),
    )
    // A driver may give as a string or a bigint the id that was asked for as a number.
    const byText = new Map([...loaded].map(([id, value]) => [idText(id), value]))
    return ids.map((id) => byText.get(idText(id)))
  }

  #throwMissing(what: string): never {
    throw new HotkeepError(
      'INVALID_OPTION',
      `The family ${JSON.stringify(this.name)} was defined without ${what}`,
    )
  }
}
