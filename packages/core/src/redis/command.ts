import type { Client } from '../base/client.js'

/** The parts of an ioredis Command that are used here; the same in versions 5 and 6. */
export interface Command {
  name: string
  /** Flattened, with keys prefixed, as they will be sent. */
  args: (string | Buffer)[]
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

/** A command of the client's own ioredis, which the SDK does not import. It is not sent, and takes no `keyPrefix`. */
export function makeCommand(client: Client, buffers: boolean, nameAndArgs: unknown[]): Command {
  return Reflect.apply(buffers ? client.callBuffer : client.call, SINK, nameAndArgs) as unknown as Command
}
