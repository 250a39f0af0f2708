import type { Redis } from 'ioredis'
import type { SentArgument } from '../redis/command.js'
import type { Topology } from '../redis/topology.js'

const BYPASSES = {
  watch: 1,
  multi: 2,
  subscribe: 4,
  close: 8,
  /** A lock was asked for in this tick, and what follows must queue behind it. */
  lock: 16,
  /** The connection is another user's, or on another db or protocol, than the SDK's own. */
  identity: 32,
}
type Bypass = keyof typeof BYPASSES

/** The state of the caller's connection, as far as it makes a copy the wrong answer to a read. */
export class ClientState {
  readonly #topology: Topology
  readonly #connection: Redis
  readonly #isCluster: boolean
  readonly #homeDb: number
  #bypasses = 0
  #subscribing = 0

  constructor(topology: Topology) {
    this.#topology = topology
    this.#connection = topology.caller as Redis
    this.#isCluster = topology.isCluster
    this.#homeDb = topology.db
    topology.onChange(() => this.#set('close', false))
  }

  /** Whether a copy may answer a read that is issued now. */
  get isOpen(): boolean {
    if (this.#bypasses !== 0 || this.#connection.status !== 'ready') return false
    if (this.#isCluster) return true
    const { condition } = this.#connection
    return condition !== null && condition.select === this.#homeDb && !condition.subscriber
  }

  /** The db that the next command will run in. */
  get db(): number {
    return this.#connection.condition?.select ?? this.#homeDb
  }

  get inTransaction(): boolean {
    return (this.#bypasses & BYPASSES.multi) !== 0
  }

  /** Why copies are bypassed. */
  explain(): string {
    const [bypass] = Object.entries(BYPASSES).find(([, bit]) => this.#bypasses & bit) ?? []
    if (bypass === 'watch' || bypass === 'multi') return `a ${bypass.toUpperCase()} is open on the client`
    if (bypass === 'identity') return 'the client has changed its user, db or protocol by a command'
    if (bypass === 'lock') return 'a lock was asked for in this tick'
    if (this.db !== this.#homeDb) return `the client has selected db ${this.db}`
    return bypass === 'close' || this.#connection.status !== 'ready'
      ? 'the client is not connected'
      : 'the client is subscribed'
  }

  /** Call it as each command is issued. Returns what to call when its reply comes, if anything. */
  note(name: string, args: readonly SentArgument[]): ((succeeded: boolean) => void) | undefined {
    switch (name) {
      case 'multi': {
        const nested = this.inTransaction
        this.#set('multi', true)
        return nested ? undefined : (succeeded) => succeeded || this.#set('multi', false)
      }
      case 'exec':
      case 'discard':
        // Outside a transaction these fail, and leave a WATCH open.
        if (this.inTransaction) this.#set('watch', false)
        return this.#set('multi', false)
      case 'watch':
      case 'unwatch':
        return this.inTransaction ? undefined : this.#set('watch', name === 'watch')
      case 'subscribe':
      case 'psubscribe':
      case 'ssubscribe':
        this.#set('subscribe', ++this.#subscribing > 0)
        return () => this.#set('subscribe', --this.#subscribing > 0)
      case 'quit':
        return this.closing()
      case 'auth':
        return this.#authenticate(args.length > 1 ? String(args[0]) : 'default')
      // ioredis follows a SELECT by itself, but cannot know whether a transaction's will run.
      case 'select':
        return this.inTransaction ? this.#set('identity', true) : undefined
      case 'hello':
        return args.length > 0 ? this.#set('identity', true) : undefined
      case 'reset':
        return this.#set('identity', true)
      default:
        return undefined
    }
  }

  /** The client still says 'ready' until its socket has closed. */
  closing(): undefined {
    return this.#set('close', this.#topology.nodes().length > 0)
  }

  /** `Promise.all([lock, read])` reads under the lock on a plain client, so it must here. */
  askedForLock(): void {
    if ((this.#bypasses & BYPASSES.lock) === 0) queueMicrotask(() => this.#set('lock', false))
    this.#set('lock', true)
  }

  /** Renewing the same user's token changes nothing. */
  #authenticate(user: string): undefined {
    const isSameUser = this.#isCluster || user === (this.#connection.options.username || 'default')
    return isSameUser ? undefined : this.#set('identity', true)
  }

  #set(bypass: Bypass, on: boolean): undefined {
    this.#bypasses = on ? this.#bypasses | BYPASSES[bypass] : this.#bypasses & ~BYPASSES[bypass]
    return undefined
  }
}
