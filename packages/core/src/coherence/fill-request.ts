import type { KeyRead, Reading } from '../driver/command.js'
import type { Content } from '../local/copy.js'

/** What a fill is to read, and how to hold it. It is kept with the copy, so its strings must be its own. */
export interface FillRequest {
  /** What callers read by. */
  readonly id: string
  /** The Redis key. */
  readonly name: string
  readonly signature: string
  readonly read: KeyRead
  /** Undefined if the value is not to be held. What it throws is the callers' answer. */
  keep(value: unknown, id: string): Content | undefined
  /** The request that reads the whole value, where this one does not. */
  readonly renewal?: FillRequest
  /** A short text that differs whenever the reply does, for a copy that does not keep the reply itself. */
  readonly witnessOf?: ((reply: unknown) => unknown) | undefined
}

/** The callers of a fill. One of the first three methods is called, and then `onEnd`. None may throw. */
export interface FillListener {
  onAnswer(reading: Reading, value: unknown, content: Content | undefined): void
  /** The plain client would have failed in the same way. */
  onError(error: unknown): void
  /** The link has failed, stalled or been refused. The callers must ask another way. */
  onNoAnswer(): void
  /** The copy has been made, or will not be. */
  onEnd(): void
}
