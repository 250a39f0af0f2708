import { hashBytes, MAX_READERS } from 'hotkeep/protocol'
import type { Rates, Reader } from '../base/views.js'
import { ReadMix } from './read-mix.js'

/** Instances followed for each key: a few more than are shown, so that the last places are contested. */
const FOLLOWED = MAX_READERS + 3

/** Stands for an instance where comparing names for every record would cost too much. */
export function readerNumber(instance: string): number {
  return hashBytes(Buffer.from(instance))
}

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
  /** When it was taken over from another detector. */
  inheritedAt = Number.NEGATIVE_INFINITY
  /** As of the last sample. */
  rates: Rates = { reads: 0, writes: 0, bytes: 0 }
  readers: Reader[] = []
  readonly mix = new ReadMix()
  /** What instances were last told, and when. */
  noticedRate = 0
  noticedAt = Number.NEGATIVE_INFINITY
  #sampledAt: number
  #reads = 0
  #writes = 0
  #bytes = 0
  #followed = 0
  /** For each followed instance: its `readerNumber`, its reads, and the reports that those came in. */
  readonly #numbers: number[] = new Array(FOLLOWED * 3).fill(0)
  readonly #names: string[] = new Array(FOLLOWED).fill('')

  constructor(scope: Scope, key: string, slot: number, now: number) {
    this.scope = scope
    this.key = key
    this.slot = slot
    this.#sampledAt = now
  }

  count(instance: string, reader: number, reads: number, writes: number, bytes: number): void {
    this.#reads += reads
    this.#writes += writes
    this.#bytes += bytes
    if (reads === 0) return
    const numbers = this.#numbers
    let weakest = 0
    // Every instance reports at the same pace, so one report against another's mean is a fair contest.
    let least = reads
    for (let at = 0; at < this.#followed * 3; at += 3) {
      if (numbers[at] === reader) {
        ;(numbers[at + 1] as number) += reads
        ;(numbers[at + 2] as number) += 1
        return
      }
      if ((numbers[at + 1] as number) < least * (numbers[at + 2] as number)) {
        least = (numbers[at + 1] as number) / (numbers[at + 2] as number)
        weakest = at
      }
    }
    if (this.#followed < FOLLOWED) weakest = 3 * this.#followed++
    else if (least === reads) return
    numbers[weakest] = reader
    numbers[weakest + 1] = reads
    numbers[weakest + 2] = 1
    this.#names[weakest / 3] = instance
  }

  /** Turns the counts since the last sample into rates. Too short a time says nothing, and is left to run. */
  sample(now: number): void {
    const seconds = (now - this.#sampledAt) / 1000
    if (seconds < 0.5) return
    this.mix.sample()
    const perSecond = (count: number) => Math.round((count / seconds) * 100) / 100
    this.rates = {
      reads: perSecond(this.#reads),
      writes: perSecond(this.#writes),
      bytes: perSecond(this.#bytes),
    }
    this.readers = this.#names
      .slice(0, this.#followed)
      .map((instance, place) => ({ instance, reads: perSecond(this.#numbers[place * 3 + 1] as number) }))
      .sort((a, b) => b.reads - a.reads)
      .slice(0, MAX_READERS)
    this.#sampledAt = now
    this.#reads = this.#writes = this.#bytes = 0
    this.#followed = 0
  }
}
