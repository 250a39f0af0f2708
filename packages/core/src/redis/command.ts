import type { Client } from '../base/client.js'

/** An argument as it is sent: ioredis has turned any other into text. */
export type SentArgument = string | Buffer

/** The parts of an ioredis Command that are used here; the same in versions 5 and 6. */
export interface Command {
  name: string
  /** Flattened, with keys prefixed, as they will be sent. */
  args: readonly SentArgument[]
  bufferMode?: boolean
  replyEncoding?: string | null
  promise: Promise<unknown>
  /** Takes the raw reply. */
  resolve(reply: unknown): unknown
  reject(error: Error): void
  transformReply(reply: unknown): unknown
  getSlot(): number | null
}

/** Stands in for a client, and hands back what it is given to send. */
const SINK = { options: {}, sendCommand: (command: Command) => command }

/**
 * A command of the client's own ioredis, which the SDK does not import. It is not sent. Its arguments
 * are final: ioredis would flatten, transform and prefix them, which costs more than all the rest.
 */
export function makeCommand(
  client: Client,
  name: string,
  args: readonly SentArgument[],
  buffers = false,
): Command {
  const command = Reflect.apply(buffers ? client.callBuffer : client.call, SINK, ['']) as unknown as Command
  command.name = name
  command.args = args
  if (args.some(isBytes)) command.bufferMode = true
  return command
}

const isBytes = (arg: SentArgument) => typeof arg !== 'string'
