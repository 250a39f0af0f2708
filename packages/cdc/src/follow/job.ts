import { digest } from '../base/digest.js'
import type { Settings } from '../config/schema.js'
import type { Job } from '../context/ledger.js'
import { type Mapping, type Shape, templatesOf } from '../mapping/mapping.js'

/** Changes when entries that were cached before may have gone without their invalidations. */
export function versionOf(mapping: Mapping, shape?: Shape): string {
  const { targets, tags, redisKeys, blooms } = mapping
  const roles = [targets.length, tags.length, redisKeys.length, blooms.map(({ name }) => name)]
  return digest([shape?.version, roles, templatesOf(mapping).map(({ text }) => text)])
}

/** The same for copies that follow the same tables at the same address, whoever they log in as. */
export function jobOf({ source, mappings }: Settings, server: string): Job {
  const { host, pathname } = new URL(source)
  const versions = mappings.map((mapping) => [mapping.table, versionOf(mapping)]).sort()
  return { server, tables: mappings.map(({ table }) => table), config: digest([host, pathname, versions]) }
}

/**
 * Nobody follows a standby's tables unless its leader does. `isAnother`: the difference is more than a
 * new config that is being rolled out.
 */
export function differenceOf(own: Job, leaders: Job): { follows: string; isAnother: boolean } | undefined {
  if (!own.tables.some((table) => leaders.tables.includes(table)))
    return { follows: 'other tables', isAnother: true }
  if (own.server !== leaders.server) return { follows: 'another database server', isAnother: true }
  if (own.config !== leaders.config) return { follows: 'another address or other mappings', isAnother: false }
  return undefined
}
