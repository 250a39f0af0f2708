import { type DetectorMessage, keyBytes, keyIdAt } from 'hotkeep/protocol'
import { LIMITS } from '../base/limits.js'
import { HotKey, readerNumber } from './hot-key.js'
import { KeyTable } from './key-table.js'
import { gateOf, type Threshold, type Thresholds } from './thresholds.js'
import { Windows } from './windows.js'

/** A key cools after this long below half its threshold. */
export const COOL_MS = 3000

/** In sampled reports, a key needs this many samples to become hot: one lucky read must not do it. */
const MIN_SAMPLES = 8

/** Keys that are counted together. */
export interface CountScope {
  /** Any 32-bit number that no other scope has. */
  readonly salt: number
  readonly thresholds: Thresholds
}

export type Report = Omit<DetectorMessage<'report'>, 'type' | 'at'>

export interface CountingOptions<Scope> {
  /** A key has become hot; and again if one that was only written becomes hot by its reads. */
  onHot(hot: HotKey<Scope>): void
  /** A key has cooled; or, where `forGood` is false, it is now hot by its writes alone. */
  onCooled(hot: HotKey<Scope>, forGood: boolean): void
  /** Cold keys remembered, a power of two. Default 4,194,304, which takes 32 MiB. */
  cells?: number
  /** Keys with an exact window. Default 131,072, which takes 40 MiB. */
  slots?: number
  /** Default `LIMITS.hotKeys`. */
  maxHot?: number
}

/**
 * Fleet-wide sliding windows in fixed memory, in three tiers. A cold key is a fingerprint and a small
 * count. At 15% of its threshold it gets an exact window, which takes over that count as of the
 * time it was last seen: so a window never misses a read, and overstates by at most 15% of the
 * threshold. At the threshold it gets a name.
 */
export class Counting<Scope extends CountScope> {
  readonly hot = new Set<HotKey<Scope>>()
  /** Times that a key reached its threshold when `maxHot` hotter ones left no room. */
  refused = 0
  readonly #options: CountingOptions<Scope>
  readonly #table: KeyTable
  readonly #windows: Windows
  readonly #hotBySlot: (HotKey<Scope> | undefined)[]
  readonly #maxHot: number
  /** While hot keys compete for room: the best rate turned away, and the least rate let in. */
  #bestRefused = 0
  #floor = 0

  constructor(options: CountingOptions<Scope>) {
    const { cells = 1 << 22, slots = 1 << 17, maxHot = LIMITS.hotKeys } = options
    this.#options = options
    this.#table = new KeyTable(cells)
    this.#windows = new Windows(slots)
    this.#hotBySlot = new Array(slots).fill(undefined)
    this.#maxHot = maxHot
  }

  /** Counts a report as of `at`, in milliseconds on the detector's clock. */
  ingest(scope: Scope, report: Report, at: number): void {
    const { from, count, lengths, keys, step, reads: allReads, writes: allWrites, bytes: allBytes } = report
    const { salt, thresholds } = scope
    const table = this.#table
    const windows = this.#windows
    const reader = readerNumber(from)
    table.prepare(keys, lengths, salt)
    const tick = KeyTable.tickOf(at)
    for (let row = 0, end = 0; row < count; row++) {
      const start = end
      end += lengths[row] as number
      const reads = allReads[row] as number
      const writes = allWrites[row] as number
      const cell = table.cellOf(row, tick)
      if (cell < 0) continue
      const state = table.stateOf(cell)
      let slot = ~state
      if (state >= 0) {
        const carried = KeyTable.idleMs(state, tick) > thresholds.longestWindowMs ? 0 : state
        const coldReads = KeyTable.readsOf(carried) + (step === 1 ? reads : Math.ceil(reads / step))
        const coldWrites = KeyTable.writesOf(carried) + (step === 1 ? writes : Math.ceil(writes / step))
        const most = Math.max(coldReads, coldWrites)
        slot = -1
        if (most >= thresholds.lowestGate) {
          slot = this.#follow(
            scope,
            thresholds.uniform ?? thresholds.of(keyIdAt(keys, start, end)),
            most,
            cell,
            at,
          )
        }
        if (slot < 0) {
          table.setState(cell, KeyTable.coldState(tick, coldReads, coldWrites))
          continue
        }
        if (carried !== 0) {
          const lastSeen = at - KeyTable.idleMs(carried, tick)
          windows.add(slot, lastSeen, KeyTable.readsOf(carried), KeyTable.writesOf(carried))
        }
      } else if (windows.epoch(slot) !== thresholds.epoch) {
        this.#applyRule(scope, keyIdAt(keys, start, end), slot)
      }

      const threshold = windows.threshold(slot)
      let hot = windows.isKept(slot) ? this.#hotBySlot[slot] : undefined
      if (step === 1 || hot?.readHot) windows.add(slot, at, reads, writes)
      else {
        const trust = Math.min(1, Math.max(1, Math.floor(threshold / MIN_SAMPLES)) / step)
        windows.add(slot, at, Math.ceil(reads * trust), Math.ceil(writes * trust))
      }
      if (hot) {
        hot.count(from, reader, reads, writes, allBytes[row] as number)
        if (windows.reads(slot) * 2 >= threshold) hot.readWarmAt = at
        if (writes > 0 && windows.writes(slot) * 2 >= threshold) hot.listedAt = at
        if (hot.readHot || windows.reads(slot) < threshold) continue
      } else {
        if (windows.reads(slot) < threshold && windows.writes(slot) < threshold) continue
        if (!this.#hasRoomFor(slot)) continue
        hot = this.#keep(scope, keyIdAt(keys, start, end), slot, at)
        if (windows.writes(slot) >= threshold) hot.listedAt = at
      }
      hot.readWarmAt = at
      this.#announce(hot, reads > 0 ? (allBytes[row] as number) / reads : 0)
    }
  }

  /** Takes over a key that another detector kept hot, so that it need not cross the threshold again. */
  adopt(scope: Scope, key: string, now: number): HotKey<Scope> | undefined {
    const bytes = keyBytes(key)
    this.#table.prepare(bytes, Uint32Array.of(bytes.length), scope.salt)
    const cell = this.#table.cellOf(0, KeyTable.tickOf(now))
    if (cell < 0 || this.hot.size >= this.#maxHot) return undefined
    const state = this.#table.stateOf(cell)
    const slot =
      state < 0 ? ~state : this.#follow(scope, scope.thresholds.of(key), Number.POSITIVE_INFINITY, cell, now)
    return slot < 0 || this.#windows.isKept(slot) ? undefined : this.#keep(scope, key, slot, now)
  }

  /** The hot key, if any, for each key of a message. */
  find(
    scope: Scope,
    { keys, lengths }: Pick<Report, 'keys' | 'lengths'>,
    now: number,
  ): (HotKey<Scope> | undefined)[] {
    this.#table.prepare(keys, lengths, scope.salt)
    return Array.from(lengths, (_, row) => {
      const cell = this.#table.cellOf(row, KeyTable.tickOf(now))
      const state = cell < 0 ? 0 : this.#table.stateOf(cell)
      return state < 0 ? this.#hotBySlot[~state] : undefined
    })
  }

  /** Lets go of a key without a word. */
  release(hot: HotKey<Scope>): void {
    this.hot.delete(hot)
    this.#hotBySlot[hot.slot] = undefined
    this.#windows.setKept(hot.slot, false)
  }

  /** Call about once a second: it brings rates up to date and cools keys. */
  sample(now: number): void {
    const windows = this.#windows
    for (const hot of this.hot) {
      if (windows.epoch(hot.slot) !== hot.scope.thresholds.epoch)
        this.#applyRule(hot.scope, hot.key, hot.slot)
      windows.add(hot.slot, now, 0, 0)
      const half = windows.threshold(hot.slot) / 2
      if (windows.reads(hot.slot) >= half) hot.readWarmAt = now
      if (windows.writes(hot.slot) >= half) hot.listedAt = now
      hot.sample(now)
      if (hot.readHot && now - hot.readWarmAt < COOL_MS) continue
      if (now - hot.listedAt >= COOL_MS) this.#cool(hot)
      else if (hot.readHot) {
        this.#options.onCooled(hot, false)
        hot.readHot = false
      }
    }
    this.#makeRoom()
  }

  /** Gives a key an exact window if its own rule's gate is reached; returns the slot, or -1. */
  #follow(
    scope: Scope,
    { threshold, windowMs }: Threshold,
    count: number,
    cell: number,
    now: number,
  ): number {
    const slot = count < gateOf(threshold) ? -1 : this.#windows.spare(now)
    if (slot < 0) return -1
    const previous = this.#windows.assign(slot, cell)
    if (previous >= 0) this.#table.setState(previous, 0)
    this.#table.setState(cell, ~slot)
    this.#windows.setRule(slot, threshold, windowMs, scope.thresholds.epoch)
    return slot
  }

  #applyRule({ thresholds }: Scope, key: string, slot: number): void {
    const { threshold, windowMs } = thresholds.of(key)
    this.#windows.setRule(slot, threshold, windowMs, thresholds.epoch)
  }

  #keep(scope: Scope, key: string, slot: number, now: number): HotKey<Scope> {
    const hot = new HotKey(scope, key, slot, now)
    this.hot.add(hot)
    this.#hotBySlot[slot] = hot
    this.#windows.setKept(slot, true)
    return hot
  }

  #announce(hot: HotKey<Scope>, bytesPerRead: number): void {
    const windows = this.#windows
    const perSecond = 1000 / windows.windowMs(hot.slot)
    const reads = windows.reads(hot.slot) * perSecond
    hot.readHot = windows.reads(hot.slot) >= windows.threshold(hot.slot)
    hot.rates = {
      reads,
      writes: windows.writes(hot.slot) * perSecond,
      bytes: Math.round(reads * bytesPerRead),
    }
    this.#options.onHot(hot)
  }

  #cool(hot: HotKey<Scope>): void {
    this.release(hot)
    this.#options.onCooled(hot, true)
  }

  #hasRoomFor(slot: number): boolean {
    const windows = this.#windows
    const rate = ((windows.reads(slot) + windows.writes(slot)) * 1000) / windows.windowMs(slot)
    if (this.hot.size < this.#maxHot && rate >= this.#floor) return true
    this.refused++
    this.#bestRefused = Math.max(this.#bestRefused, rate)
    return false
  }

  /** A crowd of barely hot keys must not hide a much hotter one: the coolest give way to it. */
  #makeRoom(): void {
    const bar = this.#bestRefused / 2
    this.#bestRefused = this.#floor = 0
    if (bar === 0 || this.hot.size < this.#maxHot) return
    const rateOf = ({ rates }: HotKey<Scope>) => rates.reads + rates.writes
    const coolest = [...this.hot].filter((hot) => rateOf(hot) < bar).sort((a, b) => rateOf(a) - rateOf(b))
    for (const hot of coolest.slice(0, Math.ceil(this.#maxHot / 20))) this.#cool(hot)
    this.#floor = bar
  }
}
