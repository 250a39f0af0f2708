import type { Client } from './client.js'
import { type KeyRead, makeCommand, Reading, type SentArgument } from './command.js'
import { libraryOf, type Method, type Socketed } from './internals.js'
import { Outbox } from './outbox.js'
import type { Topology } from './topology.js'

type Transformers = Record<'argument' | 'reply', Record<string, unknown>>

/** The caller's own client, as the read path sees it. What is sent from here passes no `CommandObserver`. */
export class Caller {
  readonly outbox: Outbox
  /** Whether a command may wait in an autopipeline, where one that is sent from here would overtake it. */
  readonly autoPipelines: boolean
  readonly #client: Socketed
  readonly #library: Record<string, unknown>
  readonly #transformers: Transformers | undefined
  readonly #isCluster: boolean
  readonly #homeDb: number

  constructor(client: Client, topology: Topology) {
    this.#client = client as Socketed
    this.#library = libraryOf(client)
    this.#isCluster = topology.isCluster
    this.#homeDb = topology.db
    this.autoPipelines = this.#client.options.enableAutoPipelining === true
    this.outbox = new Outbox(this.#client, topology)
    this.#transformers = Reflect.get(makeCommand(client, 'get', []).constructor, '_transformer')
  }

  /** Whether a read that is issued now would run, as it is spelt, in the db that the copies come from. */
  get isHome(): boolean {
    const client = this.#client
    if (client.status !== 'ready' || client.sendCommand !== this.#library.sendCommand) return false
    if (this.#isCluster) return true
    const { condition } = client
    return condition !== null && condition.select === this.#homeDb && !condition.subscriber
  }

  /** Why it is not home. */
  get whereabouts(): string {
    if (this.#client.status !== 'ready') return 'the client is not connected'
    if (this.db !== this.#homeDb) return `the client has selected db ${this.db}`
    return this.isRewriting
      ? 'the client overrides sendCommand, which a copy would skip'
      : 'the client is subscribed'
  }

  /** Whether the app's own code sees each command on its way, and could change it or its reply. */
  get isRewriting(): boolean {
    return this.#client.sendCommand !== this.#library.sendCommand
  }

  /** The db that the next command will run in. */
  get db(): number {
    return this.#client.condition?.select ?? this.#homeDb
  }

  /** Whether an AUTH as this user leaves the connection the same user's as the SDK's own are. */
  isLoggedInAs(user: string): boolean {
    return this.#isCluster || user === (this.#client.options.username || 'default')
  }

  /** Whether a transformer is set for the command. ioredis has none for the arguments of a read, or for GET or MGET. */
  transforms(what: 'argument' | 'reply', name: string): boolean {
    return this.#transformers?.[what][name] !== undefined
  }

  /** Whether the app has set transformers under which an MGET may not answer what its GETs would. */
  get transformsGets(): boolean {
    const { argument, reply } = this.#transformers ?? {}
    return (argument?.get ?? argument?.mget ?? reply?.get ?? reply?.mget) !== undefined
  }

  /** Runs one of ioredis's own methods on the client. */
  call(method: string, args: unknown[]): Promise<unknown> {
    return (this.#library[method] as Method).apply(this.#client, args) as Promise<unknown>
  }

  /**
   * Sends a read that leaves at the outbox's next flush. It was issued while the client was home, perhaps a while
   * ago. So it is treated as a command that was sent then: it runs in that db, and is resent after a reconnect.
   */
  read(key: SentArgument, { name, args, buffers }: KeyRead): Reading {
    const client = this.#client
    const { options } = client
    const { enableOfflineQueue, showFriendlyErrorStack } = options
    const command = makeCommand(client, name, [key, ...args], buffers, { showFriendlyErrorStack })
    const { db } = this
    this.outbox.hold(command)
    if (db !== this.#homeDb) client.select(this.#homeDb).catch(() => {})
    options.enableOfflineQueue = true
    try {
      return new Reading(command, this.#send)
    } finally {
      options.enableOfflineQueue = enableOfflineQueue
      if (db !== this.#homeDb) client.select(db).catch(() => {})
    }
  }

  readonly #send = (command: unknown): unknown =>
    (this.#library.sendCommand as Method).call(this.#client, command)
}
