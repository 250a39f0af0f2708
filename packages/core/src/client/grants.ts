import type { IssuedCommand } from '../driver/command.js'
import type { Topology } from '../driver/topology.js'
import type { Hotness } from '../hotness/hotness.js'
import type { Policy } from '../hotness/policy.js'
import { type CommandKind, type Grant, keysOf } from './command-kinds.js'

export interface GrantParts {
  topology: Topology
  policy: Policy
  hotness: Hotness
}

/** The ids of a command's keys. Keys outside the client's `keyPrefix` are left out. */
export function idsOf(topology: Topology, kind: CommandKind, { args }: IssuedCommand): string[] {
  const ids: string[] = []
  for (const key of kind.hasOneKey ? args.slice(0, 1) : keysOf(kind, args)) {
    const id = topology.idOf(key)
    if (id !== undefined) ids.push(id)
  }
  return ids
}

/** Whether the rules let a command on these keys raise a fence. */
export function isFenced(policy: Policy, ids: string[]): boolean {
  return ids.length === 0 || ids.some((id) => policy.fences(id))
}

/** Undefined if the command cannot raise a fence. Otherwise it tells from the raw reply whether it must. */
export function grantOf(parts: GrantParts, kind: CommandKind, command: IssuedCommand): Grant | undefined {
  const grant = kind.grantOf(command.args)
  if (grant === undefined) return undefined
  const ids = idsOf(parts.topology, kind, command)
  // Deleting a cached key is how an app invalidates it, and claims nothing.
  if (kind.deletes && ids.some((id) => parts.hotness.eligibility.mayShare(id, 'client'))) return undefined
  return isFenced(parts.policy, ids) ? grant : undefined
}
