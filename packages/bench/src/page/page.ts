import type { Cluster, Redis } from 'ioredis'
import type { Caching, Store } from './store.js'

/** The Redis work behind one page of a site. Its sizes are multiplied by `scale`, which is 1 in a full run. */
export interface Page extends Caching {
  /** One line, printed before its figures. */
  description: string
  /** The length of the first warm-up, in which the page reads many times as many keys as a local tier holds. */
  warmPages: number
  /** A counter that the page reads, and that another client keeps lowering. */
  counter: { key: string; changesPerSecond: number }
  /** Stores every other key that the page reads. */
  stock(client: Redis | Cluster, scale: number): Promise<void>
  /**
   * Gives the function that serves one page. That rejects if an answer is wrong, and resolves to the number
   * of reads that were older than a write which this process had seen confirmed.
   */
  open(store: Store, scale: number): () => Promise<number>
}

export const COUNTER_START = 1e9

/**
 * Every answer is checked for its key and version, and one page in this many is compared whole. Comparing
 * them all would cost more than a local hit does, and so hide the differences between contenders.
 */
export const PAGES_PER_WHOLE_CHECK = 101

export const range = (length: number) => Array.from({ length }, (_, index) => index)

export function wrong(what: string, answer: unknown): never {
  throw new Error(`A wrong answer for ${what}: ${JSON.stringify(answer)}`)
}

/** Throws unless the rate limiter has counted this request, and the counter has a value that it could have. */
export function checkCounts(requests: number, counter: string | null): void {
  if (!(requests >= 1)) wrong('the rate limiter', requests)
  if (!(Number(counter) > 0 && Number(counter) <= COUNTER_START)) wrong('the counter', counter)
}

/** The versions that one process has written of numbered records, which all start at version 0. */
export class Versions {
  readonly #sent: Uint32Array
  readonly #confirmed: Uint32Array

  constructor(records: number) {
    this.#sent = new Uint32Array(records)
    this.#confirmed = new Uint32Array(records)
  }

  /** The oldest version that a read which starts now should give. */
  confirmed(id: number): number {
    return this.#confirmed[id] as number
  }

  wasSent(id: number, version: number): boolean {
    return version >= 0 && version <= (this.#sent[id] as number)
  }

  /** Skips a record with a write under way, since not every client keeps two concurrent writes in order. */
  async write(id: number, send: (version: number) => Promise<unknown>): Promise<void> {
    const version = this.confirmed(id) + 1
    if (this.wasSent(id, version)) return
    this.#sent[id] = version
    await send(version)
    this.#confirmed[id] = version
  }
}
