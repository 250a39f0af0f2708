import type { Clock } from '../../base/clock.js'
import type { Events } from '../../base/events.js'
import type { Topology } from '../../driver/topology.js'
import type { LocalTier } from '../../local/tier.js'
import type { OwnWrites } from './reader.js'

/** What a cache gives the store that it opens. */
export interface StoreDeps {
  prefix: string
  topology: Topology
  /** The silence after which a server counts as down. */
  timeoutMs: number
  own: OwnWrites
  /** Dropping a name from it wakes this instance's waiters. */
  tier: LocalTier
  /** Whether a change to this name may be published. False for a secret name that no copy needs to hear of. */
  mayPublish(name: string): boolean
  events: Events
  clock: Clock
}
