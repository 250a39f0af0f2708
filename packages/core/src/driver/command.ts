/** An argument in the form in which it is sent, after ioredis has converted numbers and other values to text. */
export type SentArgument = string | Buffer

/** What the rest of the SDK may know of a command that the caller has issued. */
export interface IssuedCommand {
  /** In the caller's letter case. */
  readonly name: string
  /** Flattened, with keys prefixed, as they will be sent. */
  readonly args: readonly SentArgument[]
  /** Set for a script that was defined with `readOnly`. */
  readonly isReadOnly?: boolean
  /** Set on the commands of a `multi()` from MULTI up to EXEC, which are all written together. */
  readonly inTransaction?: boolean
  /** Its place in a pipeline. */
  readonly pipelineIndex?: number
  /** Set by the SDK on a possible lock: 0 until a marker is sent behind it, and then that marker's number. */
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

/** A read of one key, as the app wrote it. */
export interface KeyRead {
  /** In the caller's letter case, which decides how ioredis shapes the reply. */
  readonly name: string
  /** The arguments after the key. */
  readonly args: readonly SentArgument[]
  readonly buffers: boolean
}

type Commander = Record<'call' | 'callBuffer', (name: string, args?: unknown[]) => unknown>

const NO_OPTIONS = {}
const handBack = (command: Command) => command

/** Builds a Command without sending it. It goes through the client's `call`, since the SDK never imports ioredis. */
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

/**
 * Like `buildCommand`, for arguments that are ready to send. It skips flattening, transforming and prefixing, the
 * costly part.
 */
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
 * Calls `listener` with the raw reply before ioredis transforms it, also after a Cluster has retried the command.
 * If the listener returns a promise, the command does not resolve until that has.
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
 * Calls `listener` before the command rejects. Call it before sending, since ioredis may fail the command at once,
 * and a Cluster wraps `reject` in turn to retry.
 */
export function onFailure(command: Command, listener: (error: Error) => unknown): void {
  const { reject } = command
  command.reject = (error) => {
    listener(error)
    reject.call(command, error)
  }
}

/**
 * A read in flight that keeps its raw reply. Like the other objects that a miss allocates, it is a class instance
 * and not an object literal. V8 would see the literals of a cold start live long, and allocate all later ones in
 * the old generation, where each keeps its reply alive until a full collection.
 */
export class SentRead {
  /** The reply as the caller's client would give it. */
  readonly value: Promise<unknown>
  /** The untransformed reply, set once it has arrived. Its strings are Buffers. */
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

  /** Transforms a raw reply in the same way as `value`, to make a separate value for another caller. */
  shape(raw: unknown): unknown {
    return this.#transformReply.call(this.#command, raw)
  }
}

export const isBytes = (arg: unknown) => typeof arg === 'object'
