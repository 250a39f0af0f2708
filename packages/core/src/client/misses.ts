import type { Clock } from '../base/clock.js'
import type { Filler } from '../coherence/filler.js'
import type { Counter } from '../hotness/counter.js'
import type { Hotness } from '../hotness/hotness.js'
import { Sketch } from '../hotness/sketch.js'
import type { LocalTier } from '../local/tier.js'
import type { SentArgument } from '../redis/command.js'
import { payloadOf } from '../redis/payload.js'
import { formOf, keyRead, signatureOf } from './held-reads.js'
import { holdReply } from './replies.js'

/** Past this many held reads of one key, another is held only if it recurs: SISMEMBER may never repeat. */
const FREE_SIGNATURES = 8

export interface MissParts {
  hotness: Hotness
  tier: LocalTier
  filler: Pick<Filler, 'isBig' | 'fill'>
  clock: Clock
}

/** A read that went to Redis, and that a copy could have answered. */
export interface Miss {
  name: string
  buffers: boolean
  /** What follows the key. */
  args: readonly SentArgument[]
}

/**
 * Follows a read that Redis answered with a fill, if its key is hot. The fill waits for that answer: it
 * gives the value's size, and proves that every write sent earlier on the caller's connection has run,
 * even one that ioredis has given up on.
 */
export class Misses {
  readonly #parts: MissParts
  readonly #recurring = new Sketch(Math.random() * 2 ** 32, 1 << 10)

  constructor(parts: MissParts) {
    this.#parts = parts
  }

  answered(id: string, counter: Counter | undefined, reply: unknown, miss: Miss | undefined): void {
    const { hotness, tier, filler, clock } = this.#parts
    const bytes = payloadOf(reply)
    hotness.served(id, bytes)
    const mayFill = miss !== undefined && counter !== undefined && hotness.mayHold(counter, 'client')
    if (!mayFill && bytes <= tier.limits.maxValueBytes) return

    const signature = miss && signatureOf(formOf(miss.name, miss.buffers), miss.args, 0, miss.args.length)
    if (filler.isBig(id, signature ?? '?', bytes) || !mayFill || signature === undefined) return
    const copy = tier.peek(id)
    const now = clock.now()
    if (now < (copy?.find(signature)?.expiresAt ?? 0)) return
    const isCrowded = miss.args.length > 0 && (copy?.replies?.size ?? 0) >= FREE_SIGNATURES
    if (isCrowded && this.#recurring.add(id + signature, now, counter.rule.windowMs) < 2) return
    const read = keyRead(miss.name, miss.buffers, miss.args)
    filler.fill({ id: counter.id, name: counter.id, counter, signature, read, keep: holdReply })
  }
}
