import { type Bus, DETECTORS_CHANNEL, instanceChannel, toDetector } from 'hotkeep/protocol'
import type { Control } from '../control/control.js'
import type { Steering } from '../control/steering.js'
import type { Instance } from './instances.js'
import type { Membership } from './membership.js'
import type { Scopes } from './scopes.js'

export interface SteererParts {
  id: string
  bus: Bus
  control: Control
  membership: Membership
  scopes: Scopes
}

/** Puts the control state in force: in this detector's counting, on its peers and on the instances. */
export class Steerer {
  readonly #parts: SteererParts

  constructor(parts: SteererParts) {
    this.#parts = parts
  }

  /** `here` if this replica made the edit. */
  spread(current: Steering, previous: Steering, here: boolean): void {
    const { id, bus, membership, scopes } = this.#parts
    if (here) void bus.send(DETECTORS_CHANNEL, toDetector.encode({ type: 'changed', from: id }))
    if (current.stamp === previous.stamp) return
    for (const scope of scopes.all(current.state.app)) {
      scopes.applyRules(scope)
      if (here || membership.leads) void bus.send(scope.channel, current.message())
    }
  }

  /** Whatever an instance has missed, its next status shows, and the leader sends it again. */
  async repair(instance: Instance): Promise<void> {
    const { bus, membership, control } = this.#parts
    if (!membership.leads || control.stampOf(instance.scope.app) === instance.stamp) return
    // It may be the instance that is ahead, told by the replica that took the edit.
    await control.sync()
    const steering = control.of(instance.scope.app)
    // With no state at all, as on a new disk beside an empty Redis, what the instance has is the last good one.
    if (!control.synced || steering.state.revision === 0 || steering.stamp === instance.stamp) return
    void bus.send(instanceChannel(instance.id), steering.message())
  }
}
