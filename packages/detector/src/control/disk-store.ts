import { mkdir, readdir, readFile, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf } from 'hotkeep/protocol'
import type { Logger } from 'pino'
import writeFileAtomic from 'write-file-atomic'
import { validate } from '../base/validate.js'
import { fingerprint } from './reconcile.js'
import { type ControlState, stateSchema } from './schema.js'

export function parseState(text: string): ControlState {
  return validate(stateSchema, JSON.parse(text), 'INVALID_STATE')
}

/**
 * The copy of the control state that is left when Redis and every detector have lost their memory at
 * once: a file for each app. Nothing is created until there is something to keep.
 */
export class DiskStore {
  readonly #dir: string
  readonly #log: Logger

  constructor(dir: string, log: Logger) {
    this.#dir = dir
    this.#log = log
  }

  /** A file that cannot be read is set aside, so that the next save does not destroy it. */
  async load(): Promise<ControlState[]> {
    const names = await readdir(this.#dir).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') this.#log.warn({ cause: error.message }, 'Cannot read the state directory')
      return []
    })
    const states: ControlState[] = []
    for (const name of names.filter((each) => /^app-[0-9a-f]{16}\.json$/.test(each))) {
      const file = join(this.#dir, name)
      try {
        states.push(parseState(await readFile(file, 'utf8')))
      } catch (error) {
        this.#log.error(
          { file, cause: messageOf(error) },
          'Cannot use a state file; renaming it to *.unreadable',
        )
        await rename(file, `${file}.unreadable`).catch(() => {})
      }
    }
    return states
  }

  async save(state: ControlState): Promise<void> {
    const file = join(this.#dir, `app-${fingerprint(state.app)}.json`)
    try {
      await mkdir(this.#dir, { recursive: true, mode: 0o700 })
      // Key names can hold user ids and tokens.
      await writeFileAtomic(file, JSON.stringify(state), { mode: 0o600 })
    } catch (error) {
      // The error itself names a temporary file, so every retry would look like a new problem.
      throw new Error(
        `${(error as NodeJS.ErrnoException).code} in ${this.#dir}; choose another with --state-dir`,
      )
    }
  }
}
