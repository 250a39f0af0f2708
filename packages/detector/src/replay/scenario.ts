import {
  Events,
  type FillRequest,
  Hotness,
  Lease,
  type LocalLimits,
  LocalTier,
  MAX_AGE_MS,
  Misses,
  Policy,
  RENEW_AT,
  SPARE_COUNTERS,
  signatureOf,
} from 'hotkeep/counting'
import type { Clock, ParsedRule } from 'hotkeep/protocol'
import type { Access } from './trace.js'

/** No valid app has this name, so no key of the trace is mistaken for an entry. */
const NO_APP = '\udc00'

/**
 * One instance that sees the whole trace under one rule. The counting, the admission and the copies are
 * the SDK's own. Only Redis is left out: a fill takes no time, and its link never fails.
 */
export class Scenario {
  readonly hotness: Hotness
  readonly tier: LocalTier
  readonly totals = { localReads: 0, fills: 0, peakEntries: 0, peakBytes: 0 }
  readonly #clock: Clock
  readonly #misses: Misses
  readonly #lease = new Lease()
  /** The size of the value that is being read. */
  #bytes = 0

  constructor(rule: ParsedRule, limits: LocalLimits, clock: Clock) {
    const [events, policy] = [new Events(), new Policy([rule], 'serve')]
    const capacity = limits.maxEntries + SPARE_COUNTERS
    this.#clock = clock
    this.#lease.until = Number.POSITIVE_INFINITY
    this.hotness = new Hotness({ clock, events, policy, capacity, seed: 1, sweptByOwner: true })
    this.tier = new LocalTier({ app: NO_APP, clock, hotness: this.hotness, limits })
    const filler = {
      isBig: () => this.#bytes > limits.maxValueBytes,
      fill: async (request: FillRequest) => this.#fill(request),
    }
    this.#misses = new Misses({ hotness: this.hotness, tier: this.tier, filler, clock })
  }

  /** Returns whether it was a read that a copy answered. */
  apply(access: Access): boolean {
    if (access.effect === 'read') return this.#read(access)
    if (access.effect === 'flush') this.tier.dropAll()
    else this.tier.drop(access.id)
    if (access.effect === 'write') this.hotness.write(access.id)
    return false
  }

  #read({ id, form, args, bytes = 0 }: Access & { effect: 'read' }): boolean {
    this.#bytes = bytes
    const signature = form && signatureOf(form, args, 0, args.length)
    if (signature && this.tier.reply(id, signature)) {
      this.totals.localReads++
      return true
    }
    const miss = form === undefined ? undefined : { name: form, buffers: false, args }
    this.#misses.answered(id, this.hotness.read(id), null, miss)
    return false
  }

  #fill(request: FillRequest): void {
    const { hotness, tier, totals } = this
    const { id, counter, signature } = request
    if (!counter || !hotness.mayHold(counter, 'client') || !tier.hasRoomFor(counter)) return
    const now = this.#clock.now()
    hotness.filled(counter)
    totals.fills++
    tier.hold(id, counter, signature, {
      value: undefined,
      bytes: Math.min(this.#bytes, tier.limits.maxValueBytes),
      payloadBytes: this.#bytes,
      lease: this.#lease,
      expiresAt: now + MAX_AGE_MS,
      tendAt: 0,
      renewAt: now + MAX_AGE_MS * RENEW_AT,
      renew: () => this.#fill(request),
    })
    totals.peakEntries = Math.max(totals.peakEntries, tier.size)
    totals.peakBytes = Math.max(totals.peakBytes, tier.bytes)
  }
}
