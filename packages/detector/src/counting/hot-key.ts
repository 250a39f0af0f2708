import { MAX_READERS } from 'hotkeep/protocol'

/** Per second. */
export interface Rates {
  reads: number
  writes: number
  bytes: number
}

export interface Reader {
  instance: string
  /** Per second; at least this many. */
  reads: number
}

/** Instances followed for each key: a few more than are shown, so that the last places are contested. */
const FOLLOWED = MAX_READERS + 3

/** A key that this detector keeps hot. Only these have a name in memory. */
export class HotKey<Scope> {
  readonly scope: Scope
  readonly key: string
  readonly slot: number
  /** False while its reads have not reached the threshold; instances are not told of it then. */
  readHot = false
  /** When its reads were last above half the threshold. */
  readWarmAt = Number.NEGATIVE_INFINITY
  /** When it last had another reason to be listed: its writes, or a pin. */
  listedAt = Number.NEGATIVE_INFINITY
  /** As of the last sample. */
  rates: Rates = { reads: 0, writes: 0, bytes: 0 }
  readers: Reader[] = []
  /** What instances were last told, and when. */
  noticedRate = 0
  noticedAt = Number.NEGATIVE_INFINITY
  #sampledAt: number
  #reads = 0
  #writes = 0
  #bytes = 0
  #followed: { instance: string; reads: number; reports: number }[] = []

  constructor(scope: Scope, key: string, slot: number, now: number) {
    this.scope = scope
    this.key = key
    this.slot = slot
    this.#sampledAt = now
  }

  count(instance: string, reads: number, writes: number, bytes: number): void {
    this.#reads += reads
    this.#writes += writes
    this.#bytes += bytes
    if (reads === 0) return
    let weakest = this.#followed[0]
    for (const each of this.#followed) {
      if (each.instance === instance) {
        each.reads += reads
        each.reports++
        return
      }
      if (weakest && each.reads * weakest.reports < weakest.reads * each.reports) weakest = each
    }
    // Every instance reports at the same pace, so one report against another's mean is a fair contest.
    if (this.#followed.length < FOLLOWED) this.#followed.push({ instance, reads, reports: 1 })
    else if (weakest && reads * weakest.reports > weakest.reads) {
      weakest.instance = instance
      weakest.reads = reads
      weakest.reports = 1
    }
  }

  /** Turns the counts since the last sample into rates. Too short a time says nothing, and is left to run. */
  sample(now: number): void {
    const seconds = (now - this.#sampledAt) / 1000
    if (seconds < 0.5) return
    const perSecond = (count: number) => Math.round((count / seconds) * 100) / 100
    this.rates = {
      reads: perSecond(this.#reads),
      writes: perSecond(this.#writes),
      bytes: perSecond(this.#bytes),
    }
    this.readers = this.#followed
      .sort((a, b) => b.reads - a.reads)
      .slice(0, MAX_READERS)
      .map(({ instance, reads }) => ({ instance, reads: perSecond(reads) }))
    this.#sampledAt = now
    this.#reads = this.#writes = this.#bytes = 0
    this.#followed = []
  }
}
