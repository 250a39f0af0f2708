import { decode, encode } from '@msgpack/msgpack'
import { repeating } from '../../base/background.js'
import type { Clock } from '../../base/clock.js'
import { newToken } from '../../base/token.js'
import { LEASE_MS, RENEW_MS } from '../store/limits.js'
import type { JournalStore } from '../store/store.js'

const FORMAT = 1
const CHECK_MS = 1000
/** Polling continues for this long after a read, so that the next read need not wait for a check. */
const POLL_AFTER_READ_MS = 10_000
const RECORDS_PER_READ = 100

/** What has to happen once a write to the database has ended. */
export interface Intent {
  /** Callers' keys, or the ids of versions. */
  ids: string[]
  againMs: number | undefined
  /** The name of a Bloom filter, and the ids that go into it. */
  additions?: [filter: string, ids: string[]] | undefined
}

/**
 * A write-ahead log, shared by the fleet, of the `invalidateAfter` calls in progress. A writer records its
 * intent under a lease before it writes to the database, and removes the record once it has invalidated. If
 * it dies in between, another instance finds the lease expired and does the invalidation. Every instance
 * polls once a second for as long as it could serve an entry.
 */
export class Journal {
  readonly #store: JournalStore | undefined
  readonly #clock: Clock
  readonly #mayServeCopies: () => boolean
  readonly #invalidate: (intent: Intent) => Promise<unknown>
  #stop: (() => unknown) | undefined
  #firstCheck: Promise<void> | undefined
  #isRead = false
  #readAt = 0

  /** `invalidate` rejects if Redis has not confirmed it. */
  constructor(
    store: JournalStore | undefined,
    clock: Clock,
    mayServeCopies: () => boolean,
    invalidate: (intent: Intent) => Promise<unknown>,
  ) {
    this.#store = store
    this.#clock = clock
    this.#mayServeCopies = mayServeCopies
    this.#invalidate = invalidate
  }

  /**
   * Records the intent. Call the returned function when the write and its invalidation have ended. The record
   * is removed once `isDone` gives true, which under `againAfter` is after the second invalidation. Otherwise
   * it stays for other instances to find. Neither call rejects, as the app must be able to write while Redis
   * is down.
   */
  async record(intent: Intent): Promise<(isDone: boolean | Promise<boolean>) => Promise<void>> {
    const store = this.#store
    if (!store) return async () => {}
    const { againMs } = intent
    const record = recordOf(intent)
    const renew = (ms = LEASE_MS) => store.renew(record, ms).catch(() => {})
    await store.open()
    await renew()
    const stop = repeating(RENEW_MS, renew)
    return async (isDone) => {
      await stop()
      // One long lease covers the wait for the second invalidation, so that needs no renewals.
      if (isDone && againMs !== undefined) await renew(againMs + LEASE_MS)
      if (await isDone) await store.remove(record).catch(() => {})
    }
  }

  /** Leaves an invalidation for another instance to make in `ms`. It never rejects. */
  async handOver(ids: string[], ms: number): Promise<void> {
    await this.#store?.renew(recordOf({ ids, againMs: undefined }), ms).catch(() => {})
  }

  /**
   * Starts polling, or keeps it going. Call it before entries are read from Redis, or their copies are served
   * again. If polling had stopped, it returns a promise of the first check, which the read must wait for.
   * That promise never rejects.
   */
  watch(): Promise<void> | undefined {
    this.#isRead = true
    const store = this.#store
    if (this.#stop === undefined && store) {
      this.#stop = repeating(CHECK_MS, () => this.#poll(store))
      this.#firstCheck = this.#check(store).finally(() => {
        this.#firstCheck = undefined
      })
    }
    return this.#firstCheck
  }

  close(): void {
    this.#stop?.()
  }

  async #poll(store: JournalStore): Promise<void> {
    const now = this.#clock.now()
    if (this.#isRead) this.#readAt = now
    this.#isRead = false
    if (now < this.#readAt + POLL_AFTER_READ_MS || this.#mayServeCopies()) return this.#check(store)
    this.#stop?.()
    this.#stop = undefined
  }

  async #check(store: JournalStore): Promise<void> {
    try {
      await store.open()
      for (let found = RECORDS_PER_READ; found === RECORDS_PER_READ; ) {
        const known = (await store.expired(RECORDS_PER_READ)).flatMap((record) => intentOf(record) ?? [])
        await Promise.all(
          known.map(({ record, intent }) => this.#invalidate(intent).then(() => store.remove(record))),
        )
        found = known.length
      }
    } catch {
      // The records are still there for the next check, and an outage or a refusal has its own event.
    }
  }
}

function recordOf({ ids, againMs, additions }: Intent): Buffer {
  return Buffer.from(encode([FORMAT, newToken(), ids, againMs ?? null, additions ?? null]))
}

/** A record in an unknown format is left for the instances that can read it. */
function intentOf(record: Buffer): { record: Buffer; intent: Intent } | undefined {
  try {
    const [format, , ids, againMs, additions] = decode(record) as [
      number,
      string,
      string[],
      number,
      Intent['additions'],
    ]
    const intent = { ids, againMs: againMs ?? undefined, additions: additions ?? undefined }
    return format === FORMAT ? { record, intent } : undefined
  } catch {
    return undefined
  }
}
