/** An argument as it is sent: ioredis has turned any other into text. */
export type SentArgument = string | Buffer

/** What the rest of the SDK may know of a command that the caller has issued. */
export interface IssuedCommand {
  /** In the caller's letter case. */
  readonly name: string
  /** Flattened, with keys prefixed, as they will be sent. */
  readonly args: readonly SentArgument[]
  /** Set for a script that was defined with `readOnly`. */
  readonly isReadOnly?: boolean
  /** Set from the MULTI of a `multi()` up to its EXEC, all of which leave together. */
  readonly inTransaction?: boolean
  /** Its place in a pipeline. */
  readonly pipelineIndex?: number
  /** For the SDK's own use: the number of the first marker that was written behind it. */
  marker?: number
}

/** The parts of an ioredis Command that the driver uses; the same in versions 5 and 6. */
export interface Command extends IssuedCommand {
  name: string
  args: readonly SentArgument[]
  bufferMode?: boolean
  promise: Promise<unknown>
  /** Takes the raw reply, and passes it through `transformReply` before anyone can see it. */
  resolve(reply: unknown): unknown
  reject(error: Error): void
  transformReply(reply: unknown): unknown
  toWritable(socket: unknown): string | Buffer
  getSlot(): number | null
  /** Only in ioredis 6, where a reply's shape depends on the connection's protocol. */
  setReplyContext?(condition: unknown): void
}

/** A read of one key, as the caller spelt it. */
export interface KeyRead {
  /** In the caller's letter case, which decides how ioredis shapes the reply. */
  readonly name: string
  /** What follows the key. */
  readonly args: readonly SentArgument[]
  readonly buffers: boolean
}

type Commander = Record<'call' | 'callBuffer', (name: string, args?: unknown[]) => unknown>

const NO_OPTIONS = {}
const handBack = (command: Command) => command

/** A command of the client's own ioredis, which the SDK does not import. It is not sent. */
export function buildCommand(
  client: object,
  name: string,
  args: unknown[],
  buffers: boolean,
  options: { keyPrefix?: string | undefined; showFriendlyErrorStack?: boolean | undefined },
): Command {
  const { call, callBuffer } = client as Commander
  return (buffers ? callBuffer : call).call({ options, sendCommand: handBack }, name, args) as Command
}

/** The same for arguments that are final. Flattening, transforming and prefixing them costs more than the rest. */
export function makeCommand(
  client: object,
  name: string,
  args: readonly SentArgument[],
  buffers = false,
  options: { showFriendlyErrorStack?: boolean | undefined } = NO_OPTIONS,
): Command {
  const command = buildCommand(client, '', [], buffers, options)
  command.name = name
  command.args = args
  if (args.some(isBytes)) command.bufferMode = true
  return command
}

/**
 * Calls `listener` with each raw reply, before ioredis shapes it. This outlasts a Cluster's retries. If it returns
 * a promise, the command's own waits for that.
 */
export function onReply(command: Command, listener: (raw: unknown) => Promise<unknown> | undefined): void {
  const { transformReply } = command
  command.transformReply = (raw) => {
    const delay = listener(raw)
    const reply = transformReply.call(command, raw)
    return delay ? delay.then(() => reply) : reply
  }
}

/**
 * A read on its way. Like the other objects of a miss it is no literal: V8 would find those of a cold start long-lived,
 * and make all later ones in the old generation, where each keeps its reply's garbage alive.
 */
export class Reading {
  /** The reply as the caller's client would give it. */
  readonly value: Promise<unknown>
  /** The reply as it came, once `value` has resolved. Its strings are Buffers. */
  raw: unknown = undefined
  readonly #command: Command
  readonly #transformReply: Command['transformReply']

  /** `send` returns what `sendCommand` does: a tracer may have put a promise of its own around the command's. */
  constructor(command: Command, send: (command: Command) => unknown) {
    this.#command = command
    this.#transformReply = command.transformReply
    command.transformReply = (raw) => {
      this.raw = raw
      return this.shape(raw)
    }
    this.value = send(command) as Promise<unknown>
  }

  /** Shapes a raw reply as `value` was shaped. */
  shape(raw: unknown): unknown {
    return this.#transformReply.call(this.#command, raw)
  }
}

export const isBytes = (arg: unknown) => typeof arg === 'object'
