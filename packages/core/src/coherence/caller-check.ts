import { type Identity, identityOf } from '../driver/identity.js'
import type { RedisNode } from '../driver/node.js'
import { unlessRefused } from '../driver/refusal.js'

/**
 * Checks that a read over the link may replace one on the app's connection. That needs both to reach the same
 * server, and every write sent on the app's connection to have run or to be recorded as pending. Neither is certain
 * on a new connection, which may be resending commands, nor after ioredis has given up on a write:
 * 1. SET k times out, and is no longer pending.
 * 2. The link reads and caches the old k.
 * 3. Redis runs the SET.
 * One INFO or PING on the app's connection settles both, because it is answered after all earlier commands.
 */
export class CallerCheck {
  /**
   * The server that the app's connection has reached, once known. It is not needed in a Cluster, where a wrong node
   * answers MOVED.
   */
  server: Identity | undefined
  isPassed: boolean
  readonly #node: RedisNode
  readonly #isCluster: boolean
  #asking: Promise<void> | undefined

  constructor(node: RedisNode, isCluster: boolean) {
    this.#node = node
    this.#isCluster = isCluster
    this.isPassed = isCluster
  }

  reset(): void {
    this.isPassed = this.#node.isUnused
    this.#asking = undefined
  }

  /**
   * Runs the check. It resolves when that is done or could not be sent, and never rejects. `own` is the link's
   * server, which shows whether INFO is allowed. Call it only during a call on `cache.client`: at any other time
   * the app may have a transaction open on the unwrapped client, which the command would join.
   */
  ask(own: Identity): Promise<void> | undefined {
    if (this.isPassed || this.#asking) return this.#asking
    const needsInfo = !this.#isCluster && this.server === undefined && own.runId !== undefined
    const reply = this.#node.sendBehind(needsInfo ? 'info' : 'ping', needsInfo ? ['server'] : [])
    if (reply === undefined) return undefined
    // Only now is the connection known to have a socket.
    const { peer } = this.#node
    const asking = unlessRefused(reply)
      .then((info) => {
        if (!this.#isCluster) this.server ??= identityOf(info, peer)
        this.isPassed = this.#asking === asking
      })
      .catch(() => {
        if (this.#asking === asking) this.#asking = undefined
      })
    this.#asking = asking
    return asking
  }
}
