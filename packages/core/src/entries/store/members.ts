import { LRUCache } from 'lru-cache'
import { familyVersion, MAX_LABEL_LENGTH, RESERVED } from '../keys.js'
import type { EntryStore } from './store.js'
import { expectsList } from './versions.js'

/**
 * Matches the key of a family's member, `name:id:v2`. Both a name and an id may contain colons, so families
 * are grouped by the text before the first one.
 */
const MEMBER = /^([^:]*):.*:v(\d+)$/s
const MAX_DECLARED = 10_000

interface Member {
  key: string
  family: string
  version: string
}

export function memberOf(key: string): Member | undefined {
  const [, family, version] = MEMBER.exec(key) ?? []
  return family === undefined || version === undefined ? undefined : { key, family, version }
}

/** The families that this cache has declared, so that `invalidate('product:42')` also reaches `product:42:v1`. */
export class DeclaredFamilies {
  /** The end of each family's keys, by its name. It has a limit because an app may build names from ids. */
  readonly #suffixes = new LRUCache<string, string>({ maxSize: MAX_DECLARED, sizeCalculation: () => 1 })

  add(name: string, suffix: string): void {
    this.#suffixes.set(name, suffix)
  }

  /** These ids, and the members' keys that they would be with a version at the end. */
  withMembers(ids: string[]): string[] {
    if (this.#suffixes.size === 0) return ids
    const all = new Set(ids)
    for (const id of ids) {
      if (memberOf(id)) continue
      for (const name of possibleNames(`${id}:`)) {
        const suffix = this.#suffixes.get(name)
        if (suffix) all.add(id + suffix)
      }
    }
    return [...all]
  }
}

/** The ids that must be deleted with these keys, so that a write reaches the same members under every `version`. */
export async function underOtherVersions(store: EntryStore, keys: readonly string[]): Promise<string[]> {
  const byFamily = new Map<string, Member[]>()
  for (const key of keys) {
    const member = key.startsWith(RESERVED) ? undefined : memberOf(key)
    if (member && !byFamily.get(member.family)?.push(member)) byFamily.set(member.family, [member])
  }
  return (
    await Promise.all(Array.from(byFamily, ([family, members]) => otherIds(store, family, members)))
  ).flat()
}

/** If the family's list of versions was evicted, the result is its version key, whose deletion retires every member. */
async function otherIds(store: EntryStore, family: string, members: Member[]): Promise<string[]> {
  let live = await store.liveVersions(family)
  if (live === undefined) {
    const ids = [...new Set(members.flatMap(({ key }) => possibleNames(key)))].map(familyVersion)
    const readings = await store.reads.get(ids.map((id) => store.prefix + id))
    const inUse = ids.filter((_, index) => {
      const reading = readings[index]
      return reading instanceof Error || expectsList(String(reading))
    })
    if (inUse.length === 0) return []
    // The family's first load may have created both keys since the list was read.
    live = await store.liveVersions(family)
    if (live === undefined) return inUse
  }
  return members.flatMap(({ key, version }) =>
    live.filter((other) => other !== version).map((other) => key.slice(0, -version.length) + other),
  )
}

/** The names that a member's family could have. For `shop:product:7:v1`, these are `shop` and `shop:product`. */
function possibleNames(key: string): string[] {
  const head = key.slice(0, Math.min(key.lastIndexOf(':'), MAX_LABEL_LENGTH + 1))
  return Array.from(head.matchAll(/:/g), ({ index }) => head.slice(0, index))
}
