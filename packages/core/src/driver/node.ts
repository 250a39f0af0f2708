import type { Socket } from 'node:net'
import type { RedisOptions } from 'ioredis'
import { type Command, type IssuedCommand, makeCommand } from './command.js'
import { changesConnection } from './command-table.js'
import { type ConnectionInternals, expectReply } from './internals.js'
import type { Credentials, Login } from './login.js'

/**
 * `sendBehind` gives up on a longer command queue than this, since scanning it would cost more than the command
 * saves.
 */
const MAX_INSPECTED = 1024

/** One master, for as long as the caller's client uses it. */
export class RedisNode {
  /** `host:port`, or a socket's path. */
  readonly address: string
  /** Set permanently when the app's client loses or leaves the node. Every connection to it must then be closed. */
  gone = false
  /** The app's own connection to the node. Only driver/ may use it. */
  callerConnection: ConnectionInternals
  /** The options that make a duplicate of that connection reach this same node. Only driver/ may use them. */
  readonly endpoint: RedisOptions

  readonly login: Login
  /** The last login that the node refused. Only driver/ may use it. */
  refusedLogin: { credentials: Credentials | undefined; error: Error; until: number } | undefined

  constructor(callerConnection: ConnectionInternals, db: number, login: Login) {
    this.callerConnection = callerConnection
    this.login = login
    this.endpoint = { db, ...(callerConnection.options.sentinels && sentinelEndpoint(callerConnection)) }
    const { path, host, port } = { ...callerConnection.options, ...this.endpoint }
    this.address = path || `${host}:${port}`
  }

  get hasSentinels(): boolean {
    return Boolean(this.callerConnection.options.sentinels)
  }

  /** The address and port that the caller's socket has reached. */
  get peer(): string {
    return peerOf(this.callerConnection.stream)
  }

  /** Whether the caller has yet to connect to this node, as a Cluster does only when it first needs to. */
  get isUnused(): boolean {
    return this.callerConnection.status === 'wait'
  }

  /**
   * Opens the app's connection to this node, as a read on the plain client would have. If it were opened later,
   * just after the node was demoted, ioredis would send READONLY on it, and a replica would answer the app's read.
   */
  use(): void {
    if (this.isUnused) this.callerConnection.connect().catch(() => {})
  }

  /**
   * Sends an SDK command on the app's connection, behind its unanswered commands and unseen by tracers. `isWanted`
   * is given those commands, including ones from the unwrapped client. Nothing is sent, and the result is
   * undefined, if `isWanted` returns false, if one of the commands changes the connection's state, or if the
   * connection is not ready.
   */
  sendBehind(
    name: string,
    args: string[],
    isWanted?: (commands: IssuedCommand[]) => boolean,
  ): Promise<unknown> | undefined {
    const { callerConnection } = this
    const { status, stream, commandQueue } = callerConnection
    if (status !== 'ready' || !stream.writable || commandQueue.length > MAX_INSPECTED) return undefined
    const unanswered = commandQueue.toArray().map(({ command }) => command as Command)
    if (isWanted?.(unanswered) === false) return undefined
    if (unanswered.some(({ name, inTransaction }) => !inTransaction && changesConnection(name)))
      return undefined
    const command = makeCommand(callerConnection, name, args)
    stream.write(command.toWritable(stream))
    expectReply(callerConnection, command)
    return command.promise
  }
}

export function peerOf({ remoteAddress, remotePort }: Socket): string {
  return `${remoteAddress}:${remotePort}`
}

/**
 * Points at the master that the app's client is on. A duplicate that asked the sentinels itself could pick another.
 */
function sentinelEndpoint({ stream, options }: ConnectionInternals): RedisOptions {
  // `_host` is the name that the socket was opened with, which a certificate is checked against.
  const { _host, remoteAddress, remotePort } = stream as Socket & { _host?: string | null }
  return {
    sentinels: undefined,
    host: _host ?? remoteAddress,
    port: remotePort,
    tls: options.enableTLSForSentinelMode ? options.tls : undefined,
  }
}
