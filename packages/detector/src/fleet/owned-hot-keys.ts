import type { DetectorMessage } from 'hotkeep/protocol'
import { type Arrival, Counting, type Report } from '../counting/counting.js'
import type { HotKey } from '../counting/hot-key.js'
import type { Listing, Row } from './fleet-hot-keys.js'
import { Outbox, type OutboxParts, type RatesByKey } from './outbox.js'
import type { AppScope } from './scopes.js'

const RENEW_MS = 2900
/** A rate that has changed by this factor, and by more than chance would change it, is sent before it is due. */
const RATE_CHANGE = 1.5
/** Peers get the rates of this many of the hottest keys every second. They get the rest on a change, or every `SHARE_MS`. */
const ALWAYS_SHARED = 500
const SHARE_MS = 3900
/** False alarms a second for each instance. Each costs the fleet about eight early reports. */
const FALSE_ALARMS = 1 / 30

type Hot = HotKey<AppScope>

/** This detector's share of the hot keys: it counts them, and decides what instances and peers are told. */
export class OwnedHotKeys {
  readonly #parts: OutboxParts
  readonly #counting: Counting<AppScope>
  readonly #outbox: Outbox
  /** Keys that were handed to a peer. If it dies before it takes them, this detector takes them back. */
  readonly #released = new WeakSet<Listing>()
  #promotions = 0

  constructor(parts: OutboxParts) {
    this.#parts = parts
    this.#outbox = new Outbox(parts, (scope) => this.#hotIn(scope))
    this.#counting = new Counting({
      onHot: (hot, at) => {
        this.#list(hot)
        if (!hot.readHot) return
        this.#promotions++
        this.#notify(hot, at)
      },
      onSurge: (scope, key) => this.#outbox.watch(scope, key),
      onCooled: (hot, forGood) => {
        if (hot.readHot) this.#outbox.announceCooled(hot.scope, hot.key)
        if (forGood) this.#list(hot, 'cooled')
      },
    })
  }

  get totals(): { promotions: number; notices: number; refusedKeys: number } {
    return {
      promotions: this.#promotions,
      notices: this.#outbox.notices,
      refusedKeys: this.#counting.hot.refused,
    }
  }

  ingest(scope: AppScope, report: Report, at: number, arrival?: Arrival): void {
    this.#counting.ingest(scope, report, at, arrival)
  }

  /** Records how an instance read hot keys and how many reads it absorbed. The first such report of a key goes to peers at once. */
  addOutcomes(scope: AppScope, message: DetectorMessage<'ways'>): void {
    for (const [row, hot] of this.#counting.find(scope, message).entries()) {
      if (!hot) continue
      const first = !hot.mix.shares
      hot.mix.add({
        client: message.client[row] ?? 0,
        entry: message.entry[row] ?? 0,
        record: message.record[row] ?? 0,
        absorbed: message.absorbed?.[row],
        reason: message.reasons?.[(message.reason?.[row] ?? 0) - 1],
      })
      if (first) this.#list(hot)
    }
  }

  /** Sends an instance every key that is hot now. */
  sendAllTo(scope: AppScope, instance: string): void {
    this.#outbox.sendAllTo(scope, instance)
  }

  /** Counts a pinned key exactly, however few its reads, so that it can be shown. Call it once a second. */
  watch(scope: AppScope, key: string, now: number): void {
    const hot = this.#parts.peers.owns(key) && this.#counting.adopt(scope, key, now)
    if (hot) hot.listedAt = now
  }

  /** Lets go of the keys that are now another detector's, and takes over those that have become this one's. */
  rebalance(now: number): void {
    const { id, peers, fleetKeys } = this.#parts
    for (const hot of peers.alone ? [] : this.#counting.hot) {
      if (peers.owns(hot.key)) continue
      // The new owner learns of the key from this last digest.
      this.#list(hot)
      this.#counting.hot.release(hot)
      const listing = fleetKeys.of(hot.scope).get(hot.key)
      if (listing) this.#released.add(listing)
    }
    for (const listing of fleetKeys.all()) {
      const isForeign = listing.source !== id || this.#released.has(listing)
      if (isForeign && peers.owns(listing.row.key)) this.#inherit(listing, now)
    }
  }

  /** Call once a second. */
  sample(now: number): void {
    this.rebalance(now)
    this.#counting.hot.sample(now)
    const { instances, peers } = this.#parts
    this.#counting.surges.sample(now, (instances.size * FALSE_ALARMS) / peers.size)
    const alwaysSharedAbove = peers.alone
      ? 0
      : (Float64Array.from(this.#counting.hot, rateOf).sort().at(-ALWAYS_SHARED) ?? -1)
    for (const hot of this.#counting.hot) {
      const rate = rateOf(hot)
      const isShared =
        rate > alwaysSharedAbove || now - hot.shared.at >= SHARE_MS || differs(rate, hot.shared.rate)
      if (isShared) hot.shared = { rate, at: now }
      this.#outbox.list(hot.scope, rowOf(hot), isShared)
      const due = now - hot.noticedAt >= RENEW_MS || differs(hot.rates.reads, hot.noticedRate)
      if (hot.readHot && due) this.#notify(hot, now)
    }
  }

  close(): void {
    this.#outbox.close()
  }

  #inherit(listing: Listing, now: number): void {
    const { key, state, reads, writes, bytes, readAs, absorbed, reason } = listing.row
    const hot = this.#counting.adopt(listing.scope, key, now)
    this.#released.delete(listing)
    if (!hot || hot.readHot) return
    hot.readHot = state === 'hot'
    hot.inheritedAt = hot.listedAt = now
    if (!hot.mix.shares) Object.assign(hot.mix, { shares: readAs, absorbed, reason })
    hot.rates = { reads, writes, bytes }
  }

  #hotIn(scope: AppScope): RatesByKey {
    const rates: RatesByKey = new Map()
    for (const hot of this.#counting.hot)
      if (hot.scope === scope && hot.readHot) rates.set(hot.key, hot.rates.reads)
    return rates
  }

  #notify(hot: Hot, now: number): void {
    hot.noticedRate = hot.rates.reads
    hot.noticedAt = now
    this.#outbox.announceHot(hot.scope, hot.key, hot.rates.reads)
  }

  #list(hot: Hot, state?: Row['state']): void {
    this.#outbox.list(hot.scope, rowOf(hot, state), true)
  }
}

function rowOf(hot: Hot, state: Row['state'] = hot.readHot ? 'hot' : 'listed'): Row {
  const { key, rates, mix, readers } = hot
  const { reads, writes, bytes } = rates
  return {
    key,
    state,
    reads,
    writes,
    bytes,
    readAs: mix.shares,
    absorbed: mix.absorbed,
    reason: mix.reason,
    readers,
  }
}

function rateOf({ rates }: Hot): number {
  return rates.reads + rates.writes
}

function differs(one: number, other: number): boolean {
  const [low, high] = [Math.min(one, other), Math.max(one, other)]
  return high > low * RATE_CHANGE && high - low > 3 * Math.sqrt(high)
}
