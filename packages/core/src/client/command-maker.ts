import type { Client } from '../base/client.js'
import { type Command, makeCommand } from '../redis/command.js'

type Transformers = Record<'argument' | 'reply', Record<string, unknown>>

/** Builds the commands of a merge, as the caller's client would. */
export class CommandMaker {
  readonly #client: Client
  readonly #transformers: Transformers

  constructor(client: Client) {
    this.#client = client
    const { constructor: Command } = this.make('get', [])
    this.#transformers = (Command as unknown as { _transformer: Transformers })._transformer
  }

  /** A command of keys alone, which must be text, as must any `keyPrefix`. */
  make(name: 'get' | 'mget' | 'exists', keys: string[]): Command {
    const { keyPrefix } = this.#client.options
    return makeCommand(this.#client, name, keyPrefix ? keys.map((key) => keyPrefix + key) : keys)
  }

  /** Whether MGET answers what GETs would. An app can set transformers that make them differ. */
  get isMgetPlain(): boolean {
    const { argument, reply } = this.#transformers
    return !(reply.get || reply.mget || argument.get || argument.mget)
  }
}
