import { checkBoolean, checkFunction } from '../base/check.js'
import { outOfLine } from '../base/out-of-line.js'
import type { LocalTier } from '../local/tier.js'
import type { Source } from './batches.js'
import { BloomFilter } from './bloom.js'
import { Family, type FamilyOptions } from './family.js'
import { heldEntry } from './held.js'
import { listEntries, peekAll, type StoredEntry } from './inspect.js'
import { Invalidator } from './invalidator.js'
import { CallJob, loadsByKey, versionsOfTags } from './job.js'
import { checkArray, checkKey, checkKeys, type Id, tagVersions } from './keys.js'
import {
  type BatchLoader,
  type InvalidateOptions,
  type Loader,
  type LoadOptions,
  parseInvalidateOptions,
  parseSettings,
  type Result,
  SET_OPTIONS,
  type SetOptions,
} from './options.js'
import type { Parts } from './parts.js'
import { type KeepFreshOptions, keepFresh, type WarmOptions, type WarmProgress, warm } from './preload.js'
import { readMany, readOne } from './read.js'
import { type WrapOptions, type Wrapped, wrap } from './wrap.js'
import { invalidatingAfter, writeEntry } from './write.js'

const readSlowly = outOfLine(readOne)

/** A cache's calls on entries. Those that return a promise report bad arguments by rejecting. */
export class CacheAside {
  readonly #parts: Parts
  readonly #tier: LocalTier
  readonly #invalidator: Invalidator
  readonly #filters = new Map<string, BloomFilter>()

  constructor(parts: Parts) {
    this.#parts = parts
    this.#tier = parts.tier
    this.#invalidator = new Invalidator(parts)
  }

  /** The entry's value, from this process, from Redis, or from one call of `loader` across the fleet. */
  getOrLoad<T, const Options extends LoadOptions = LoadOptions>(
    key: string,
    loader: Loader<T>,
    options: Options,
  ): Promise<Result<T, Options>>
  getOrLoad(key: string, loader: Loader<unknown>, options: LoadOptions): Promise<unknown> {
    try {
      const held = heldEntry(this.#tier, key)
      const isPlainHit = held !== undefined && held.checkedTtl === options?.ttl && options.tags === undefined
      if (isPlainHit && !options.signal?.aborted) return held.answer(options.frozen === true)
      return readSlowly(this.#parts, key, held, loader, options)
    } catch (error) {
      return Promise.reject(error)
    }
  }

  /** The values in the order of `keys`. `loader` is called once, with those that nobody has or is loading. */
  getOrLoadMany<T, const Options extends LoadOptions = LoadOptions>(
    keys: readonly string[],
    loader: BatchLoader<T>,
    options: Options,
  ): Promise<(Result<T, Options> | undefined)[]>
  async getOrLoadMany(keys: readonly string[], loader: BatchLoader<unknown>, options: LoadOptions) {
    const job = new CallJob(options, loadsByKey(checkFunction(loader, 'loader')))
    return readMany(this.#parts, checkArray(keys, 'keys'), job)
  }

  /** Stores a value; the last writer wins, and loads in flight are void. If it fails, the entry is invalidated. */
  async set(key: string, value: unknown, options: SetOptions): Promise<void> {
    const settings = parseSettings(options, SET_OPTIONS)
    const confirm = checkBoolean(options.confirm ?? false, 'confirm')
    const versions = versionsOfTags(options.tags)(checkKey(key))
    await writeEntry(this.#parts, this.#invalidator, { key, value, versions, settings, confirm })
  }

  /** Drops the entries, every instance's copies and any load in flight. Resolves when Redis has confirmed. */
  async invalidate(keys: string | readonly string[], options?: InvalidateOptions): Promise<void> {
    await this.#invalidator.invalidate(checkKeys(keys), parseInvalidateOptions(options))
  }

  /** Invalidates every entry that carries one of the tags, with one command and no scan. */
  async invalidateTags(tags: string | readonly string[], options?: InvalidateOptions): Promise<void> {
    await this.#invalidator.invalidate(tagVersions(tags), parseInvalidateOptions(options))
  }

  /** Invalidates every entry whose key starts with `prefix`; `''` is the whole app. It scans all of Redis's keys. */
  async invalidatePrefix(prefix: string): Promise<void> {
    await this.#invalidator.invalidatePrefix(checkPrefix(prefix))
  }

  /**
   * Runs `write`, then invalidates the keys and any `tags`, even if it threw. The result is the write's
   * alone: an invalidation that fails is an `error` event, and is tried again.
   */
  async invalidateAfter<Written>(
    keys: string | readonly string[],
    write: () => Written | PromiseLike<Written>,
    options?: InvalidateOptions & { tags?: readonly string[] | undefined },
  ): Promise<Written> {
    const settings = parseInvalidateOptions(options, ['tags'])
    const ids = checkKeys(keys).concat(tagVersions(options?.tags ?? []))
    const invalidate = () => this.#invalidator.invalidate(ids, settings)
    return invalidatingAfter(this.#parts, checkFunction(write, 'write'), invalidate)
  }

  /** The entry's full name in Redis, with the client's `keyPrefix`. Deleting it, by any means, invalidates. */
  entryKey(key: string): string {
    return this.#parts.commands.topology.physical(this.#parts.prefix + checkKey(key)).toString()
  }

  /** What Redis holds for the key, without loading or counting. Rejects if Redis does not answer. */
  async peek(key: string): Promise<StoredEntry | undefined> {
    return (await peekAll(this.#parts, [checkKey(key)]))[0]
  }

  /** Like `peek`, for every key that starts with `prefix`, in no order. It scans, so a key may come twice. */
  entries(prefix = ''): AsyncIterable<StoredEntry> {
    return listEntries(this.#parts, checkPrefix(prefix))
  }

  /** Defines entries of one kind. With no options it can only invalidate and retire them. */
  family<Key extends Id = Id, T = unknown, const Options = unknown>(
    name: string,
    options: FamilyOptions<Key, T> & Options = {} as never,
  ): Family<Key, T, Result<T, Options> | (Options extends { loadMany: unknown } ? undefined : never)> {
    return new Family(this.#parts, this.#invalidator, name, options)
  }

  /** The app's Bloom filter of this name. It rules nothing out until some instance has run `rebuild`. */
  bloom(name: string): BloomFilter {
    const filter = this.#filters.get(name) ?? new BloomFilter(this.#parts, name)
    this.#filters.set(name, filter)
    return filter
  }

  /** A function like `target` whose results are entries. */
  wrap<Args extends unknown[], T, const Options = unknown>(
    target: (...args: Args) => T | PromiseLike<T>,
    options: WrapOptions<NoInfer<Args>> & Options,
  ): Wrapped<Args, Result<T, Options>> {
    return wrap(this, target, options)
  }

  /** Loads those of the keys that Redis lacks, a few batches at a time. */
  warm(keys: Source<string>, loader: BatchLoader<unknown>, options: WarmOptions): Promise<WarmProgress> {
    return warm(this.#parts, keys, loader, options)
  }

  /** Reloads the keys on a schedule, once across the fleet, read or not. Returns the function that stops it. */
  keepFresh(
    keys: string | readonly string[],
    loader: BatchLoader<unknown>,
    options: KeepFreshOptions,
  ): () => void {
    return keepFresh(this.#parts, keys, loader, options)
  }
}

function checkPrefix(prefix: unknown): string {
  return prefix === '' ? prefix : checkKey(prefix, 'prefix')
}
