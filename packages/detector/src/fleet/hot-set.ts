import {
  type Bus,
  type Clock,
  DETECTORS_CHANNEL,
  type DetectorMessage,
  instanceChannel,
  joinKeys,
  MAX_LISTED_KEYS,
  toDetector,
  toInstance,
} from 'hotkeep/protocol'
import { Counting, type Report } from '../counting/counting.js'
import type { HotKey } from '../counting/hot-key.js'
import type { Board, Row } from './board.js'
import { noticeGapMs } from './pace.js'
import type { Peers } from './peers.js'
import type { AppScope } from './scopes.js'

/** Long enough to outlast a missed renewal and the death of the detector that sent it. */
const NOTICE_TTL_MS = 10_000
const RENEW_MS = 2900
/** A rate that has changed by this factor is sent before the renewal is due. */
const RATE_CHANGE = 1.5
const KEYS_PER_NOTICE = 2000

type Hot = HotKey<AppScope>

/** What is to be sent for one scope in the next round. */
interface Outbox {
  /** The rate to announce for each key; undefined cools it. */
  notices: Map<string, number | undefined>
  rows: Row[]
  newcomers: Set<string>
}

export interface HotSetParts {
  id: string
  bus: Bus
  clock: Clock
  peers: Peers
  board: Board
  instances: { readonly size: number }
}

/** This detector's share of the hot keys: it counts them, and tells instances and peers. */
export class HotSet {
  readonly totals = { promotions: 0, notices: 0 }
  readonly #parts: HotSetParts
  readonly #counting: Counting<AppScope>
  readonly #outboxes = new Map<AppScope, Outbox>()
  #cancelFlush: (() => void) | undefined
  #flushedAt = 0

  constructor(parts: HotSetParts) {
    this.#parts = parts
    this.#counting = new Counting({
      onHot: (hot) => {
        this.#list(hot)
        if (!hot.readHot) return
        this.totals.promotions++
        this.#notify(hot)
      },
      onCooled: (hot, forGood) => {
        if (hot.readHot) this.#outbox(hot.scope).notices.set(hot.key, undefined)
        if (forGood) this.#list(hot, 'cooled')
      },
    })
  }

  get refused(): number {
    return this.#counting.refused
  }

  ingest(scope: AppScope, report: Report, at: number): void {
    this.#counting.ingest(scope, report, at)
  }

  /** Notes how an instance reads hot keys. The first word of a key is passed on at once. */
  hearWays(scope: AppScope, ways: DetectorMessage<'ways'>, now: number): void {
    for (const [row, hot] of this.#counting.find(scope, ways, now).entries()) {
      if (!hot) continue
      const first = !hot.mix.shares
      hot.mix.add({
        client: ways.client[row] ?? 0,
        entry: ways.entry[row] ?? 0,
        record: ways.record[row] ?? 0,
      })
      if (first) this.#list(hot)
    }
  }

  /** Sends an instance every key that is hot now. */
  welcome(scope: AppScope, instance: string): void {
    this.#outbox(scope).newcomers.add(instance)
  }

  /** Counts a pinned key exactly, however few its reads, so that it can be shown. */
  watch(scope: AppScope, keys: ReadonlySet<string>, now: number): void {
    for (const key of keys) if (this.#parts.peers.owns(key)) this.#counting.adopt(scope, key, now)
    for (const hot of this.#counting.hot) if (hot.scope === scope && keys.has(hot.key)) hot.listedAt = now
  }

  /** Lets go of the keys that are now another detector's, and takes over those that have become this one's. */
  rebalance(now: number): void {
    const { id, peers, board } = this.#parts
    if (!peers.alone) {
      for (const hot of this.#counting.hot) {
        if (peers.owns(hot.key)) continue
        // The new owner learns of the key from this last digest.
        this.#list(hot)
        this.#counting.release(hot)
      }
    }
    for (const { scope, row, source } of board.all()) {
      const hot = source !== id && peers.owns(row.key) && this.#counting.adopt(scope, row.key, now)
      if (!hot) continue
      hot.readHot = row.state === 'hot'
      // Its counts stayed behind, so it cannot be judged until a whole window has been seen here.
      hot.readWarmAt = now + scope.thresholds.of(row.key).windowMs
      hot.listedAt = now
      hot.mix.shares = row.readAs
      hot.rates = { reads: row.reads, writes: row.writes, bytes: row.bytes }
    }
  }

  /** Call once a second. */
  sample(now: number): void {
    this.rebalance(now)
    this.#counting.sample(now)
    for (const hot of this.#counting.hot) {
      this.#list(hot)
      const change = Math.max(hot.rates.reads, 1) / hot.noticedRate
      const due = now - hot.noticedAt >= RENEW_MS || change > RATE_CHANGE || change < 1 / RATE_CHANGE
      if (hot.readHot && due) this.#notify(hot)
    }
  }

  close(): void {
    this.#cancelFlush?.()
  }

  #notify(hot: Hot): void {
    hot.noticedRate = Math.max(hot.rates.reads, 1)
    hot.noticedAt = this.#parts.clock.now()
    this.#outbox(hot.scope).notices.set(hot.key, hot.rates.reads)
  }

  #list(
    { scope, key, readHot, rates, readers, mix }: Hot,
    state: Row['state'] = readHot ? 'hot' : 'listed',
  ): void {
    this.#outbox(scope).rows.push({ key, state, ...rates, readAs: mix.shares, readers })
  }

  #outbox(scope: AppScope): Outbox {
    this.#cancelFlush ??= this.#scheduleFlush()
    const outbox = this.#outboxes.get(scope) ?? { notices: new Map(), rows: [], newcomers: new Set() }
    this.#outboxes.set(scope, outbox)
    return outbox
  }

  #scheduleFlush(): () => void {
    const { clock, instances, peers } = this.#parts
    const waitMs = this.#flushedAt + noticeGapMs(instances.size, peers.size) - clock.now()
    if (waitMs < 1) {
      const immediate = setImmediate(() => this.#flush())
      return () => clearImmediate(immediate)
    }
    const timer = setTimeout(() => this.#flush(), waitMs)
    return () => clearTimeout(timer)
  }

  #flush(): void {
    const { id, bus, clock, peers, board } = this.#parts
    this.#cancelFlush = undefined
    this.#flushedAt = clock.now()
    for (const [scope, { notices, rows, newcomers }] of this.#outboxes) {
      const changes = [...notices]
      this.#send(
        [scope.channel],
        changes.filter(([, rate]) => rate !== undefined),
        NOTICE_TTL_MS,
      )
      this.#send(
        [scope.channel],
        changes.filter(([, rate]) => rate === undefined),
        0,
      )
      if (newcomers.size > 0) {
        const hot = [...this.#counting.hot].filter((each) => each.scope === scope && each.readHot)
        this.#send(
          Array.from(newcomers, instanceChannel),
          hot.map(({ key, rates }) => [key, rates.reads]),
          NOTICE_TTL_MS,
        )
      }
      for (const row of rows) board.apply(scope, id, row, clock.now())
      for (const part of peers.alone ? [] : chunks(rows, MAX_LISTED_KEYS)) {
        const { app, db, prefix } = scope
        void bus.send(
          DETECTORS_CHANNEL,
          toDetector.encode({ type: 'digest', from: id, app, db, prefix, rows: part }),
        )
      }
    }
    this.#outboxes.clear()
  }

  #send(channels: string[], keys: [string, number | undefined][], ttlMs: number): void {
    for (const part of chunks(keys, KEYS_PER_NOTICE)) {
      const rates = Uint32Array.from(part, ([, rate = 0]) => Math.min(Math.ceil(rate), 2 ** 32 - 1))
      const notice = toInstance.encode({
        type: 'notice',
        ttlMs,
        ...joinKeys(part.map(([key]) => key)),
        rates,
      })
      for (const channel of channels) void this.#parts.bus.send(channel, notice)
      this.totals.notices += part.length * channels.length
    }
  }
}

function* chunks<T>(items: T[], size: number): Iterable<T[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size)
}
