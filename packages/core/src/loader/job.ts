import { HotkeepError, OptionError } from '../base/errors.js'
import { type BloomFilter, checkBloom } from './bloom.js'
import { tagVersions } from './keys.js'
import {
  type BatchLoader,
  checkSignal,
  type EntryOptions,
  type EntrySettings,
  LOAD_OPTIONS,
  type LoadContext,
  type LoadOptions,
  parseSettings,
} from './options.js'

const MAX_TAGS = 64
const NONE: readonly string[] = []

/** The ids of the versions that a key's entry depends on. */
export type VersionsOf<Key> = (key: Key) => readonly string[]

/** All that a call says about its keys, whichever public method it came through. */
export interface Job {
  settings: EntrySettings
  /** The keys' values, in order. */
  load(keys: string[], context: LoadContext): Promise<unknown[]>
  versionsOf: VersionsOf<string>
  /** Whether each key may exist. It never rejects. */
  screen?: Screen | undefined
  signal?: AbortSignal | undefined
  /** Nobody reads the values: the keys are not counted as read, and it is a failure not to store them. */
  preloads?: boolean
}

export interface Screen {
  filter: BloomFilter
  idOf(key: string): string
}

/**
 * The job of `getOrLoad` and `getOrLoadMany`. Not a literal: after a run of slow loads, V8 would make all of
 * those in the old generation, where they keep each later call's garbage alive.
 */
export class CallJob implements Job {
  readonly settings: EntrySettings
  readonly load: Job['load']
  readonly versionsOf: VersionsOf<string>
  readonly screen: Screen | undefined
  readonly signal: AbortSignal | undefined

  constructor(options: LoadOptions, load: Job['load']) {
    this.settings = parseSettings(options, LOAD_OPTIONS)
    this.load = load
    this.versionsOf = versionsOfTags(options.tags)
    const filter = checkBloom(options.bloom)
    this.screen = filter && { filter, idOf: String }
    this.signal = checkSignal(options.signal)
  }
}

export const noVersions = () => NONE

export function versionsOfTags<Key>(tags: EntryOptions<Key>['tags']): VersionsOf<Key> {
  if (tags === undefined) return noVersions
  if (typeof tags === 'function') return (key) => checkTags(tags(key))
  const versions = checkTags(tags)
  return () => versions
}

function checkTags(tags: unknown): string[] {
  if (Array.isArray(tags) && tags.length <= MAX_TAGS) return tagVersions(tags)
  throw new OptionError('tags', `an array of at most ${MAX_TAGS} strings`, tags)
}

export function checkMap(loaded: unknown): ReadonlyMap<unknown, unknown> {
  const map = loaded as ReadonlyMap<unknown, unknown> | undefined
  if (typeof map?.get === 'function' && typeof map.keys === 'function') return map
  throw new OptionError("a batch loader's result", 'a Map', loaded)
}

export function loadsByKey(loader: BatchLoader<unknown>): Job['load'] {
  return async (keys, context) => {
    const loaded = checkMap(await loader([...keys], context))
    const [first = ''] = loaded.keys()
    // Keyed by row id, say, the Map would get every key cached as absent.
    if (typeof first !== 'string') {
      throw new HotkeepError(
        'INVALID_OPTION',
        `A batch loader's Map must be keyed by the cache keys that it was given, but has a ${typeof first} key`,
      )
    }
    return keys.map((key) => loaded.get(key))
  }
}
