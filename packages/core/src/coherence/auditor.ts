import { later } from '../base/background.js'
import type { Clock } from '../base/clock.js'
import type { Events } from '../base/events.js'
import { clearTimeout } from '../base/platform.js'
import { type Copy, ENTRY, type Held } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import { keyText } from '../protocol/keys.js'

const ROUND_MS = 1000
const RESTING_ROUND_MS = 5000
export const READS_PER_ROUND = 5
/** A round makes one read for this many hits since the last, and at least one, so a quiet instance adds little load. */
export const HITS_PER_READ = 16
/**
 * The average budget. A larger copy is still read whole, and later rounds are skipped until the excess is made up.
 */
export const BYTES_PER_ROUND = 256 << 10
/**
 * Each round samples from this many keys, and the next round from the following ones, which bounds a round's work.
 */
const POPULATION = 2048

export interface AuditorParts {
  tier: LocalTier
  events: Events
  clock: Clock
  maxStaleMs: number
  random(): number
}

interface Sample {
  id: string
  signature: string
  held: Held
}

/**
 * Compares a few copies a second with Redis, to find changes for which no invalidation was sent.
 *
 * One difference proves nothing, as its invalidation may be on the way. A copy is reported only after all of these:
 * 1. Redis's reply differs from the copy, and arrives at time t.
 * 2. At t + maxStale or later, the same copy can still be served. Its lease then comes from a heartbeat sent after
 *    t, so every invalidation from before t has arrived, and none was for this key.
 * 3. Redis's reply differs again.
 * A write, an expiry or a lost link drops the copy before step 2, so none of them can raise a false alarm.
 */
export class Auditor {
  readonly totals = { audits: 0, staleCopies: 0 }
  readonly #parts: AuditorParts
  /** Copies past step 1, with the time of step 2. */
  readonly #suspects = new Map<Held, Sample & { dueAt: number }>()
  /** The key after which the next round starts. */
  #cursor: string | undefined
  #credit = 0
  #hitsAtRound = 0
  #timer: NodeJS.Timeout | undefined
  #closed = false

  constructor(parts: AuditorParts) {
    this.#parts = parts
  }

  /** Call it when a copy is made. Rounds then go on until nothing is held. */
  wake(): void {
    if (this.#timer !== undefined || this.#closed) return
    this.#timer = later(this.#parts.tier.isIdle ? RESTING_ROUND_MS : ROUND_MS, async () => {
      await this.round()
      this.#timer = undefined
      if (this.#parts.tier.size > 0) this.wake()
      else this.#suspects.clear()
    })
  }

  /** Reads one copy at a time, so that a heartbeat never queues behind more than one. It never rejects. */
  async round(): Promise<void> {
    this.#credit = Math.min(this.#credit + BYTES_PER_ROUND, BYTES_PER_ROUND)
    const { hits } = this.#parts.tier
    const earned = Math.floor((hits - this.#hitsAtRound) / HITS_PER_READ)
    const allowed = Math.min(Math.max(earned, 1), READS_PER_ROUND)
    this.#hitsAtRound = hits
    let reads = 0
    for (const sample of [...this.#dueSuspects(), ...this.#draw(allowed)]) {
      if (reads === allowed || this.#credit <= 0) return
      if (!this.#isServed(sample)) continue
      reads++
      this.#credit -= sample.held.bytes
      await this.#check(sample)
    }
  }

  close(): void {
    this.#closed = true
    clearTimeout(this.#timer)
    this.#suspects.clear()
  }

  async #check(sample: Sample): Promise<void> {
    const { tier, events, clock, maxStaleMs } = this.#parts
    const { id, signature, held } = sample
    const differs = await held.origin.differs()
    if (differs === undefined) return
    this.totals.audits++
    const wasSuspect = this.#suspects.delete(held)
    if (!differs || !this.#isHeld(sample)) return
    if (!wasSuspect) return void this.#suspects.set(held, { ...sample, dueAt: clock.now() + maxStaleMs })
    this.totals.staleCopies++
    // Whatever changed this key without an invalidation has probably changed others, which sampling would be slow
    // to find.
    tier.dropAll(held.lease)
    const kind = signature === ENTRY ? 'entry' : 'client'
    events.emit('staleCopy', { key: keyText(id), kind, node: held.origin.node })
  }

  #dueSuspects(): Sample[] {
    const now = this.#parts.clock.now()
    for (const suspect of this.#suspects.values()) {
      if (!this.#isHeld(suspect)) this.#suspects.delete(suspect.held)
    }
    return [...this.#suspects.values()].filter(({ dueAt }) => now >= dueAt)
  }

  /**
   * Picks keys at random, and one cached value of each. Values younger than `maxStale` or expiring within it are
   * skipped.
   */
  #draw(count: number): Sample[] {
    const { clock, maxStaleMs, random } = this.#parts
    const takeAny = <T>(items: T[]) => items.splice(Math.floor(random() * items.length), 1)[0]
    const now = clock.now()
    const isFit = (held: Held) =>
      now >= held.origin.readAt + maxStaleMs && held.expiresAt > now + maxStaleMs && !this.#suspects.has(held)
    const copies = this.#nextCopies()
    const samples: Sample[] = []
    while (copies.length > 0 && samples.length < count) {
      const copy = takeAny(copies) as Copy
      const fit = copy
        .all()
        .flatMap(([signature, held]) => (isFit(held) ? { id: copy.id, signature, held } : []))
      const sample = takeAny(fit)
      if (sample) samples.push(sample)
    }
    return samples
  }

  /** The next `POPULATION` copies after the last round's. Expired values among them are freed here. */
  #nextCopies(): Copy[] {
    const { tier } = this.#parts
    const copies: Copy[] = []
    for (let left = Math.min(POPULATION, tier.size); left > 0; left--) {
      const copy = tier.after(this.#cursor) as Copy
      copies.push(copy)
      this.#cursor = copy.id
    }
    for (const copy of copies) tier.prune(copy)
    this.#cursor = copies.findLast(({ id }) => tier.peek(id))?.id
    return copies
  }

  #isHeld({ id, signature, held }: Sample): boolean {
    const { tier, clock } = this.#parts
    return tier.peek(id)?.find(signature) === held && clock.now() < held.expiresAt
  }

  #isServed(sample: Sample): boolean {
    return this.#isHeld(sample) && this.#parts.clock.now() < sample.held.lease.until
  }
}
