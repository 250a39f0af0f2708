import type { Client } from './client.js'
import { type KeyRead, makeCommand, type SentArgument, SentRead } from './command.js'
import { CommandBatcher } from './command-batcher.js'
import { type ConnectionInternals, libraryOf, type Method } from './internals.js'
import type { Topology } from './topology.js'
import { unwatched } from './watched-duplicate.js'

type Transformers = Record<'argument' | 'reply', Record<string, unknown>>

/**
 * The app's unwrapped client, as the read path uses it. Commands sent from here are not shown to the
 * `CommandObserver`.
 */
export class Caller {
  readonly batcher: CommandBatcher
  /** Whether a command may wait in an autopipeline, where one that is sent from here would overtake it. */
  readonly autoPipelines: boolean
  readonly #client: ConnectionInternals
  readonly #library: Record<string, unknown>
  readonly #transformers: Transformers | undefined
  readonly #isCluster: boolean
  readonly #cachedDb: number

  constructor(client: Client, topology: Topology) {
    this.#client = client as ConnectionInternals
    this.#library = libraryOf(client)
    this.#isCluster = topology.isCluster
    this.#cachedDb = topology.db
    this.autoPipelines = this.#client.options.enableAutoPipelining === true
    this.batcher = new CommandBatcher(this.#client, topology)
    this.#transformers = Reflect.get(makeCommand(client, 'get', []).constructor, '_transformer')
  }

  /** Whether a read that is issued now would run unchanged, and in the db that the copies come from. */
  get canUseCopies(): boolean {
    const client = this.#client
    if (client.status !== 'ready' || this.isRewriting) return false
    if (this.#isCluster) return true
    const { condition } = client
    return condition !== null && condition.select === this.#cachedDb && !condition.subscriber
  }

  /** The reason why `canUseCopies` is false. */
  get bypassReason(): string {
    if (this.#client.status !== 'ready') return 'the client is not connected'
    if (this.db !== this.#cachedDb) return `the client has selected db ${this.db}`
    return this.isRewriting
      ? 'the client overrides sendCommand, which a copy would skip'
      : 'the client is subscribed'
  }

  /** Whether the app has overridden `sendCommand`, and so could change a command or its reply. */
  get isRewriting(): boolean {
    const { sendCommand } = this.#client
    return sendCommand !== this.#library.sendCommand && unwatched(sendCommand) !== this.#library.sendCommand
  }

  /** The db that the next command will run in. */
  get db(): number {
    return this.#client.condition?.select ?? this.#cachedDb
  }

  /** Whether this is the user that the SDK's own connections log in as. */
  isLoggedInAs(user: string): boolean {
    return this.#isCluster || user === (this.#client.options.username || 'default')
  }

  /**
   * Whether a transformer is set for the command. ioredis sets none for a read's arguments, or for the reply to GET
   * or MGET.
   */
  transforms(what: 'argument' | 'reply', name: string): boolean {
    return this.#transformers?.[what][name] !== undefined
  }

  /** Whether the app has set transformers for GET or MGET, so that an MGET cannot be answered as separate GETs. */
  get transformsGets(): boolean {
    const { argument, reply } = this.#transformers ?? {}
    return (argument?.get ?? argument?.mget ?? reply?.get ?? reply?.mget) !== undefined
  }

  /** Runs one of ioredis's own methods on the client. */
  call(method: string, args: unknown[]): Promise<unknown> {
    return (this.#library[method] as Method).apply(this.#client, args) as Promise<unknown>
  }

  /**
   * Sends a read at the next flush of the corked socket. The app may have issued it a while ago, when `canUseCopies` was
   * true. So it is treated as if it had been sent then: it runs in that db, and is queued or resent across a
   * reconnect.
   */
  read(key: SentArgument, { name, args, buffers }: KeyRead): SentRead {
    const client = this.#client
    const { options } = client
    const { enableOfflineQueue, showFriendlyErrorStack } = options
    const command = makeCommand(client, name, [key, ...args], buffers, { showFriendlyErrorStack })
    const { db } = this
    this.batcher.hold(command)
    if (db !== this.#cachedDb) client.select(this.#cachedDb).catch(() => {})
    options.enableOfflineQueue = true
    try {
      return new SentRead(command, this.#send)
    } finally {
      options.enableOfflineQueue = enableOfflineQueue
      if (db !== this.#cachedDb) client.select(db).catch(() => {})
    }
  }

  readonly #send = (command: unknown): unknown =>
    (this.#library.sendCommand as Method).call(this.#client, command)
}
