import type { Coherence } from '../coherence/coherence.js'
import type { DuplicateObserver } from '../driver/watched-duplicate.js'
import { OWN_PREFIX } from '../protocol/keys.js'
import { kindOfIssued } from './command-kinds.js'
import { type GrantParts, grantOf, idsOf } from './grants.js'

/**
 * An app uses duplicates of its client to subscribe, to block on a queue, or for a library. What it learns there can
 * arrive before the invalidation that goes with it:
 * 1. Another process writes v2, and publishes "changed".
 * 2. The duplicate gets the message, and the app reads its copy, v1.
 * 3. The invalidation arrives, too late.
 * So a message raises a fence, as does the reply to a possible lock or to a write of a key that may have a copy.
 */
export function duplicateObserver(parts: GrantParts & { coherence: Coherence }): DuplicateObserver {
  const { topology, policy, hotness, coherence } = parts
  const mayHaveCopy = (id: string) => hotness.eligibility.mayShare(id, 'client') || id.startsWith(OWN_PREFIX)
  return {
    onMessage(channel) {
      if (policy.fences(channel)) coherence.fence.raise()
    },
    onCommand(command) {
      const kind = kindOfIssued(command)
      const writes = kind.effect === 'write' || kind.effect === 'unknown'
      const changesCopy =
        kind.effect === 'flush' || (writes && idsOf(topology, kind, command).some(mayHaveCopy))
      const granted = changesCopy ? () => true : grantOf(parts, kind, command)
      return granted && ((error, reply) => void ((error || granted(reply)) && coherence.fence.raise()))
    },
  }
}
