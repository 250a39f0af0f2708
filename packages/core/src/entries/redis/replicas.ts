import { Script } from '../../base/script.js'
import { newToken } from '../../base/token.js'

import type { Commands } from '../../driver/commands.js'
import type { RedisNode } from '../../driver/node.js'
import { isDenial } from '../../driver/refusal.js'
import { ReplicaHistory, SHARED_COUNT_KEY } from '../../driver/replica-count.js'
import { ReplicaWait } from '../../driver/replica-wait.js'
import { Sentinels } from '../../driver/sentinels.js'
import { redisFailure } from '../errors.js'
import { RESERVED } from '../keys.js'

/** Enough names to find one on a node that owns a single slot. */
const MARKER_NAMES = 300_000
/** A server that is out of memory allows a script's SET only once the script has deleted something, or tried to. */
const SET_MARKER = new Script(`
  redis.call('UNLINK', KEYS[1])
  return redis.call('SET', KEYS[1], '', 'PX', 5000)`)
const TAKE_MARKER = "return redis.call('UNLINK', KEYS[1])"

/**
 * Finds out whether this instance's writes have reached the replicas. It sets a marker key behind them, on their
 * connection. `ReplicaWait` deletes that on its own connection, which shows that it has reached the same server,
 * and then waits for the replicas.
 */
export class Replicas {
  readonly #prefix: string
  readonly #commands: Commands
  readonly #waits = new Map<RedisNode, { wait: ReplicaWait; sentinels: Sentinels }>()
  /** Whether this is a Cluster, or the client has sentinels, or its server has had replicas. */
  #isReplicated: boolean

  constructor(prefix: string, commands: Commands) {
    this.#prefix = prefix
    this.#commands = commands
    this.#isReplicated = commands.topology.isCluster
    commands.onServer((node) => {
      this.#isReplicated ||= node.hasSentinels
    })
  }

  get mayFailOver(): boolean {
    return this.#isReplicated && this.#commands.topology.status !== 'end'
  }

  async confirm(names: string[]): Promise<void> {
    const { topology } = this.#commands
    const byNode = new Map(names.map((name) => [topology.nodeOf(name), name]))
    const results = await Promise.allSettled(
      Array.from(byNode, ([node, name]) => this.#confirmOn(node, name)),
    )
    // An app that has quit its client of a lone server has had every reply, and nothing suggests a loss.
    if (topology.status === 'end' && !this.#isReplicated) return
    for (const result of results)
      if (result.status === 'rejected' && !isDenial(result.reason)) throw result.reason
  }

  close(): void {
    for (const { wait, sentinels } of this.#waits.values()) {
      wait.close()
      sentinels.close()
    }
  }

  async #confirmOn(node: RedisNode | undefined, name: string): Promise<void> {
    const commands = this.#commands
    const { topology } = commands
    if (!node) throw redisFailure('check the replicas', topology.problem)
    const allowsInfo = commands.serverOf(name)?.runId !== undefined
    const info = allowsInfo ? String(await commands.send(node, 'info', ['replication'])) : ''
    // A master has a backlog from its first replica until an hour after its last.
    if (info.includes('role:master') && info.includes('repl_backlog_active:0')) return
    this.#isReplicated ||= info.includes('repl_backlog_active:1')
    const marker = this.#markerOn(node)
    await commands.runInOrder(SET_MARKER, [marker], [])
    if (!(await this.#waitOf(node).confirm([TAKE_MARKER, 1, topology.physical(marker)], false)))
      throw redisFailure('check the replicas', `${node.address} is another server now`)
  }

  #markerOn(node: RedisNode): string {
    const start = `${this.#prefix}${RESERVED}closing:${newToken()}`
    for (let count = 0; count < MARKER_NAMES && !node.gone; count++)
      if (this.#commands.topology.nodeOf(start + count) === node) return start + count
    throw redisFailure('check the replicas', `${node.address} is no longer a master`)
  }

  #waitOf(node: RedisNode): ReplicaWait {
    const known = this.#waits.get(node)
    if (known) return known.wait
    const { topology } = this.#commands
    const sentinels = Sentinels.of(node)
    const sharedCountKey = topology.isCluster ? undefined : topology.physical(SHARED_COUNT_KEY)
    const wait = new ReplicaWait(node, new ReplicaHistory(), sentinels, sharedCountKey)
    this.#waits.set(node, { wait, sentinels })
    return wait
  }
}
