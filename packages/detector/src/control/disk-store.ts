import type { StateDir } from '../base/state-dir.js'
import { fingerprint } from './reconcile.js'
import { type ControlState, parseState } from './schema.js'

/**
 * The copy of the control state that is left when Redis and every detector have lost their memory at
 * once: a file for each app.
 */
export class DiskStore {
  readonly #dir: StateDir

  constructor(dir: StateDir) {
    this.#dir = dir
  }

  load(): Promise<ControlState[]> {
    return this.#dir.load(/^app-[0-9a-f]{16}\.json$/, parseState)
  }

  save(state: ControlState): Promise<void> {
    return this.#dir.save(`app-${fingerprint(state.app)}.json`, state)
  }
}
