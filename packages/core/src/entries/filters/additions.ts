import type { Clock } from '../../base/clock.js'
import type { Events } from '../../base/events.js'
import { type Identity, isSameProcess } from '../../driver/identity.js'
import { isRefusal } from '../../driver/refusal.js'
import { UnconfirmedError } from '../errors.js'
import type { BloomBits } from '../store/bits.js'
import type { Servers } from '../store/store.js'
import { RecentWrites } from '../write/recent-writes.js'
import type { Retries } from '../write/retries.js'

const MAX_IDS = 100_000
const IDS_PER_RETRY = 1000

/**
 * Ensures that every id that this instance adds reaches the Bloom filter, and deletes the filter if that is
 * impossible. A missing filter only costs loads, while one that lacks an id reports an existing row as
 * absent.
 *
 * After a failover, the old master accepts additions for a while, and a filter that is built on the new
 * master meanwhile lacks them. So the additions of the last minute are repeated on any new server.
 */
export class Additions {
  readonly #bits: BloomBits
  readonly #events: Events
  readonly #retryLater: () => void
  readonly #servers: Servers
  /** The ids whose addition Redis has not confirmed. */
  readonly #pending = new Set<string>()
  readonly #recent: RecentWrites
  #server: Identity | undefined
  /** Set when additions may have been lost and cannot be repeated. */
  #mustDeleteFilter = false

  constructor(bits: BloomBits, servers: Servers, events: Events, retries: Retries, clock: Clock) {
    this.#bits = bits
    this.#events = events
    this.#servers = servers
    this.#recent = new RecentWrites(clock)
    this.#server = servers.of(bits.key)
    servers.onServer((server, owns) => owns(bits.key) && this.#repeatOnNewServer(server))
    servers.onChange(() => this.#recent.samples.length > 0 && servers.open(bits.key))
    this.#retryLater = retries.add({
      isPending: () => this.#mustDeleteFilter || this.#pending.size > 0,
      attempt: () => this.#retry(),
      keysAtRisk: () => this.#recent.samplesAtRisk.map(() => bits.key),
    })
  }

  mayLack(text: string): boolean {
    return this.#mustDeleteFilter || this.#pending.has(text)
  }

  async add(texts: string[]): Promise<void> {
    try {
      await this.#send(texts)
    } catch (error) {
      this.#tryAgain(texts)
      throw new UnconfirmedError(`an addition to the Bloom filter ${this.#bits.name}`, error)
    }
  }

  async #send(texts: string[]): Promise<void> {
    await this.#bits.add(texts)
    const server = this.#servers.of(this.#bits.key)
    for (const text of texts) this.#recent.add(text, server)
  }

  #repeatOnNewServer(server: Identity): void {
    const before = this.#server
    this.#server = server
    if (before === undefined || isSameProcess(before, server)) return
    const { names, matches } = this.#recent.takeWritesAtRisk(server, () => true)
    // Where INFO is denied, the filter's scripts cannot tell that the server has changed, so it is deleted
    // here.
    this.#mustDeleteFilter ||= server.runId === undefined || matches !== undefined
    this.#tryAgain(names)
  }

  #tryAgain(texts: string[]): void {
    for (const text of texts) this.#pending.add(text)
    this.#mustDeleteFilter ||= this.#pending.size > MAX_IDS
    if (this.#mustDeleteFilter) this.#pending.clear()
    this.#retryLater()
  }

  /**
   * A Redis that is out of memory refuses additions but still answers tests, so after a refusal the filter is
   * deleted. A READONLY error only means that a failover is under way.
   */
  async #retry(): Promise<void> {
    try {
      for (const pending = [...this.#pending]; pending.length > 0; ) {
        const step = pending.splice(-IDS_PER_RETRY)
        await this.#send(step)
        for (const text of step) this.#pending.delete(text)
      }
    } catch (error) {
      this.#mustDeleteFilter ||= isRefusal(error) && !error.message.includes('READONLY')
    }
    if (!this.#mustDeleteFilter || (await this.#bits.remove().catch(() => undefined)) === undefined) return
    this.#mustDeleteFilter = false
    this.#pending.clear()
    this.#events.fail(
      'BLOOM_DROPPED',
      `The Bloom filter ${this.#bits.name} may have missed some ids, and was deleted`,
    )
  }
}
