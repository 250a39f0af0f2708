import type { Client } from '../redis/topology.js'
import type { Command } from './tracker.js'

type Transformers = Record<'argument' | 'reply', Record<string, unknown>>

/** Stands in for a client, and hands back what it is given to send. */
const SINK = { options: {}, sendCommand: (command: Command) => command }

/** Builds commands of the caller's own ioredis without sending them. The SDK does not import ioredis. */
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
    const command = Reflect.apply(this.#client.call, SINK, [name]) as unknown as Command
    const { keyPrefix } = this.#client.options
    // Set afterwards: ioredis would flatten and inspect them, which costs more than the rest of a merged GET.
    command.args = keyPrefix ? keys.map((key) => keyPrefix + key) : keys
    return command
  }

  /** Whether MGET answers what GETs would. An app can set transformers that make them differ. */
  get isMgetPlain(): boolean {
    const { argument, reply } = this.#transformers
    return !(reply.get || reply.mget || argument.get || argument.mget)
  }
}
