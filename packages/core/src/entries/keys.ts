import { OptionError } from '../base/errors.js'

/**
 * The ids of hotkeep's bookkeeping keys start with this. They share the entries' prefix, so a caller's key
 * may not.
 */
export const RESERVED = '~hk:'
const MAX_KEY_LENGTH = 65_536
export const MAX_LABEL_LENGTH = 200

/** Lone surrogates are refused, not replaced: two such keys would share one entry. */
function isText(value: unknown, maxLength: number): value is string {
  return typeof value === 'string' && value !== '' && value.length <= maxLength && value.isWellFormed()
}

export function checkKey(key: unknown, where = 'key'): string {
  if (!isText(key, MAX_KEY_LENGTH)) {
    throw new OptionError(where, `a well-formed string of 1 to ${MAX_KEY_LENGTH} characters`, key)
  }
  if (key.startsWith(RESERVED)) throw new OptionError(where, `free of the reserved prefix ${RESERVED}`, key)
  return key
}

/** Whether an object or a promise was turned into text to build this key. */
export function hasObjectText(key: string): boolean {
  return /\[object (Object|Promise)\]/.test(key)
}

/** A tag, or the name of a family or Bloom filter. */
export function checkLabel(label: unknown, where: string): string {
  if (isText(label, MAX_LABEL_LENGTH)) return label
  throw new OptionError(where, `a well-formed string of 1 to ${MAX_LABEL_LENGTH} characters`, label)
}

export function checkArray(items: unknown, where: string): readonly unknown[] {
  if (Array.isArray(items)) return items
  throw new OptionError(where, 'an array', items)
}

/** One item or an array of them, each checked. The result is a copy, which the caller cannot change. */
export function listOf<Item>(given: unknown, check: (item: unknown) => Item): Item[] {
  return Array.isArray(given) ? Array.from(given, (item) => check(item)) : [check(given)]
}

export function checkKeys(keys: unknown): string[] {
  return listOf(keys, checkKey)
}

/** The id of a member of a family or of a Bloom filter. `7`, `7n` and `'7'` are the same id. */
export type Id = string | number | bigint

export function idText(id: unknown): string {
  if (typeof id === 'bigint' || Number.isSafeInteger(id) || isText(id, MAX_KEY_LENGTH)) return `${id}`
  throw new OptionError('id', 'a string that is not empty, a safe integer or a bigint', id)
}

/** The ids of the keys that hold the versions of these tags. */
export function tagVersions(tags: unknown): string[] {
  return listOf(tags, (tag) => `${RESERVED}tag:${checkLabel(tag, 'a tag')}`)
}

export const isTagVersion = (id: string) => id.startsWith(`${RESERVED}tag:`)
export const tagOf = (id: string) => (isTagVersion(id) ? id.slice(`${RESERVED}tag:`.length) : undefined)
export const isFamilyVersion = (id: string) => id.startsWith(familyVersion(''))

export function familyVersion(name: string): string {
  return `${RESERVED}family:${name}`
}

/** The id of the version key that exists while a sweep, the scan behind `invalidatePrefix`, is running. */
export const SWEEP_VERSION = `${RESERVED}{sweep}`

/**
 * Adds to these entries' Redis keys the app's plain keys of the same ids. `invalidate('k')` also drops the
 * local copies of the plain key `k`, though it never deletes that key (P10).
 */
export function withPlainKeys(prefix: string, names: string[]): string[] {
  const ids = names.map((name) => name.slice(prefix.length))
  return names.concat(ids.filter((id) => !id.startsWith(RESERVED)))
}

export function checkPrefix(prefix: unknown): string {
  return prefix === '' ? prefix : checkKey(prefix, 'prefix')
}
