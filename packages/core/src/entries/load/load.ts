import { NO_STAMPS, type Stamp } from '../../codec/envelope.js'
import type { Look } from '../look.js'
import type { ClaimRequest } from '../store/claims.js'

/** It holds for the callers who arrived before the moment `until`. Later ones look in Redis again. */
export type Answer =
  | { payload: Buffer; until: number }
  /** Callers who do not use this Bloom filter must still load the key. */
  | { ruledOutBy: object; until: number }

/** Undefined sends every caller to look in Redis again. */
export type Outcome = Answer | { error: unknown } | undefined

/** What a load needs of the loader call that it is part of. */
export interface Attended {
  /** Counts a caller, who arrived at this moment. Returns the function that withdraws it. */
  attend(arrivedAt: number): () => void
  /** A caller has been answered another way, and the load goes on. */
  outlastCaller(): void
}

/** This instance's effort to get one missing entry, shared by its callers: by loading, or by waiting. */
export class Load implements ClaimRequest {
  readonly name: string
  /** The look that found the entry missing, or due for a refresh. */
  readonly look: Look
  readonly batch: Attended
  readonly outcome: Promise<Outcome>
  stamps: readonly Stamp[] = NO_STAMPS
  /** Why Redis will not have the value. */
  failure: Error | undefined
  /** The claim that this load holds, or waits out. */
  holder: string | undefined
  isWaiting = false
  /** Whether the key has changed since this load was made. */
  hasChanged = false
  /** A caller who arrived before this moment may join, whatever Redis showed. */
  openUntil = Number.POSITIVE_INFINITY
  /** The outcome of a loader that has run past its timeout, for the caller who brought it. */
  overdue: Promise<Outcome> | undefined
  resolve: (outcome: Outcome) => void = () => {}

  constructor(look: Look, batch: Attended) {
    this.name = look.name
    this.look = look
    this.failure = look.failure
    this.batch = batch
    this.outcome = new Promise((resolve) => {
      this.resolve = resolve
    })
  }
}
