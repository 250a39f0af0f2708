import { newToken } from '../../base/token.js'
import type { Stamp } from '../../codec/envelope.js'

/**
 * A new version ends with this, to show that it was created by a release that keeps `LiveVersions`. Under a
 * version from 0.1.0, a family has entries but no list, and that must not be taken for an eviction.
 */
const KEEPS_LIST = '-_-'

/** Whether a family with this version should have a list of its live versions. */
export function expectsList(version: string): boolean {
  return version.endsWith(KEEPS_LIST)
}

export function newVersion(): string {
  return newToken().slice(KEEPS_LIST.length) + KEEPS_LIST
}

/** The version of a tag or family, as a load found it. */
export interface Version {
  readonly stamp: Stamp
  /** When its key expires, on this instance's clock. */
  until: number
}

export function isCurrent([id, value]: Stamp, versions: Map<string, Version | Error>): boolean {
  const version = versions.get(id)
  return version !== undefined && 'stamp' in version && version.stamp[1] === value
}

/** The stamps for these ids, or why one of them has none. */
export function stampsOf(
  ids: readonly string[],
  versions: Map<string, Version | Error>,
): readonly Stamp[] | Error {
  const stamps: Stamp[] = []
  for (const id of ids) {
    const version = versions.get(id) ?? new Error('a tag may have been invalidated during the load')
    if (!('stamp' in version)) return version
    stamps.push(version.stamp)
  }
  return stamps
}
