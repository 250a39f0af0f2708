import { later } from '../../base/background.js'
import type { Events } from '../../base/events.js'
import { clearTimeout, monotonicTime, sleep } from '../../base/platform.js'
import { MISSING_REPLICA_MS } from '../../driver/replica-count.js'
import type { Closing } from '../closing.js'
import type { Servers } from '../store/store.js'

const RETRY_MS = 100

/** A kind of write that must reach the store: deletions, or the additions to one Bloom filter. */
export interface Retried {
  /** Whether the store has yet to confirm something. */
  isPending(): boolean
  /** Retries everything that is pending, once. It never rejects. */
  attempt(): Promise<void>
  /** One key for each server that has confirmed a write which a failover could still undo. */
  keysAtRisk(): string[]
}

/** Retries the writes that the store has not confirmed, and sees them through when the cache closes. */
export class Retries {
  readonly #servers: Servers
  readonly #events: Events
  readonly #closing: Closing
  readonly #all: Retried[] = []

  constructor(servers: Servers, events: Events, closing: Closing) {
    this.#servers = servers
    this.#events = events
    this.#closing = closing
  }

  /** Returns the function to call when a write has gone unconfirmed. Attempts then follow, 100 ms apart, until none is pending. */
  add(retried: Retried): () => void {
    let timer: NodeJS.Timeout | undefined
    const retryLater = () => {
      if (this.#closing.isClosed || !retried.isPending()) return
      timer ??= later(RETRY_MS, async () => {
        await retried.attempt()
        timer = undefined
        retryLater()
      })
    }
    this.#all.push(retried)
    this.#closing.hooks.add(() => clearTimeout(timer))
    return retryLater
  }

  /**
   * Called at close, once no write is in flight. Only this instance can repeat a write that a failover undoes, so
   * it waits until its recent writes are on the replicas. If the master is being replaced, it waits for the app's
   * client to reach the new one, which makes those writes pending again. It reports what it has to leave in doubt.
   */
  async finish(): Promise<void> {
    const servers = this.#servers
    const keysAtRisk = () => this.#all.flatMap((one) => one.keysAtRisk())
    const hasWritten = keysAtRisk().length > 0
    const giveUpAt = monotonicTime() + MISSING_REPLICA_MS
    let hasReconnected = false
    servers.onServer(() => (hasReconnected = true))
    for (;;) {
      await Promise.all(keysAtRisk().map((name) => servers.open(name)))
      hasReconnected = false
      await Promise.all(this.#all.map((one) => one.attempt()))
      const failure = await servers.replicated(keysAtRisk()).catch((error: unknown) => error)
      if (!failure && !hasReconnected && !this.#all.some((one) => one.isPending())) return
      const mayRecover = hasReconnected || (hasWritten && servers.mayFailOver)
      if (!mayRecover || monotonicTime() >= giveUpAt)
        return this.#events.fail('INVALIDATIONS_LOST', 'The cache closed with writes unconfirmed', failure)
      await sleep(RETRY_MS)
    }
  }
}
