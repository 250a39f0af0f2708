import type { StateDir } from '../base/state-dir.js'
import type { KnownServers } from './known-servers.js'
import { fingerprint } from './reconcile.js'
import { fieldOf } from './redis-store.js'
import { type ControlState, parseState } from './schema.js'

/**
 * The copy of the control state that is left when Redis and every detector have lost their memory at
 * once: a file for each app. With `servers`, each Redis that answers at the address has files of its own.
 */
export class DiskStore {
  readonly #dir: StateDir
  readonly #servers: KnownServers | undefined
  #hasFiles = false

  constructor(dir: StateDir, servers: KnownServers | undefined) {
    this.#dir = dir
    this.#servers = servers
  }

  async load(): Promise<ControlState[]> {
    await this.#servers?.load()
    const states = await this.#read(this.#prefix)
    this.#hasFiles = states.length > 0 || this.#prefix !== ''
    return states
  }

  /** If another Redis now answers at the address, resolves to the states of that one. `fields` are what it holds. */
  async statesOfNewServer(fields: Map<string, string>): Promise<ControlState[] | undefined> {
    const before = this.#prefix
    const sharesHistory = async (prefix: string) =>
      (await this.#read(prefix)).some((state) =>
        [state, ...state.audit].some(
          (step) => fieldOf({ ...step, app: state.app }) === fields.get(state.app),
        ),
      )
    await this.#servers?.identify(fields.size > 0 ? sharesHistory : undefined)
    // A disk that takes no writes must not stop the sync. It is reported when a state is saved.
    if (this.#hasFiles) await this.#servers?.save().catch(() => {})
    return this.#prefix === before ? undefined : this.#read(this.#prefix)
  }

  async save(state: ControlState): Promise<void> {
    this.#hasFiles = true
    await this.#servers?.save()
    await this.#dir.save(`${this.#prefix}app-${fingerprint(state.app)}.json`, state)
  }

  get #prefix(): string {
    return this.#servers?.prefix ?? ''
  }

  #read(prefix: string): Promise<ControlState[]> {
    return this.#dir.load(new RegExp(`^${prefix}app-[0-9a-f]{16}\\.json$`), parseState)
  }
}
