import { payloadOf } from '../base/payload.js'
import type { FillListener } from '../coherence/fill-request.js'
import type { Refusals } from '../coherence/refusals.js'
import type { TrackedRead } from '../coherence/tracked-read.js'
import type { Reading } from '../driver/command.js'
import type { Outbox } from '../driver/outbox.js'
import type { Hotness } from '../hotness/hotness.js'
import type { Content } from '../local/copy.js'
import { type HeldRead, JSON_READ } from './held-reads.js'
import { copyRaw, holdJson, holdReply, takeReply } from './replies.js'

/** One caller's read. */
export class Waiter {
  /** It must get nothing older than this fence. */
  fence: number
  isCounted = false
  readonly answer: Promise<unknown>
  #resolve!: (value: unknown) => void
  reject!: (error: unknown) => void

  constructor(fence: number) {
    this.fence = fence
    this.answer = new Promise((resolve, reject) => {
      this.#resolve = resolve
      this.reject = reject
    })
  }

  resolve(value: unknown): true {
    this.#resolve(value)
    return true
  }
}

export interface FlightOwner {
  hotness: Pick<Hotness, 'served'>
  refusals: Refusals
  /** The link has given these callers no answer. */
  askAgain(callers: Waiter[]): void
  onEnd(): void
}

/** One read of a key on its way to Redis, and the callers who share it. Each gets a value of its own. */
export class Flight implements FillListener {
  callers: Waiter[]
  readonly #read: HeldRead
  readonly #owner: FlightOwner
  #fill: TrackedRead | undefined
  #outbox: Outbox | undefined
  #flushes = 0

  constructor(read: HeldRead, callers: Waiter[], owner: FlightOwner) {
    this.#read = read
    this.callers = callers
    this.#owner = owner
  }

  get isFill(): boolean {
    return this.#fill !== undefined
  }

  get hasLeft(): boolean {
    return this.#fill ? this.#fill.hasLeft : this.#outbox?.flushes !== this.#flushes
  }

  overLink(fill: TrackedRead): void {
    this.#fill = fill
  }

  onCaller(reading: Reading, outbox: Outbox): void {
    this.#outbox = outbox
    this.#flushes = outbox.flushes
    reading.value.then(
      (value) => {
        this.onAnswer(reading, value, undefined)
        this.onEnd()
      },
      (error: unknown) => {
        this.onError(error)
        this.onEnd()
      },
    )
  }

  /** Takes back the callers of a read that is not on the caller's connection. */
  recall(): Waiter[] {
    return this.isFill ? this.#takeCallers() : []
  }

  onAnswer(reading: Reading, value: unknown, content: Content | undefined): void {
    const { hotness, refusals } = this.#owner
    const { id, signature } = this.#read
    const callers = this.#takeCallers()
    const bytes = payloadOf(reading.raw)
    hotness.served(id, bytes * callers.length)
    if (!refusals.isBig(id, signature, bytes) && this.isFill && content === undefined) {
      refusals.add(id, signature, 'a reply transformer turns its value into one that cannot be copied')
    }
    try {
      const isJson = signature === JSON_READ
      const reply = (
        content ?? (isJson ? holdJson(value) : callers.length > 1 ? holdReply(value) : undefined)
      )?.value
      for (const [place, caller] of callers.entries()) {
        if (place === 0 && !isJson) caller.resolve(value)
        else caller.resolve(reply ? takeReply(reply) : reading.shape(copyRaw(reading.raw)))
      }
    } catch (error) {
      for (const caller of callers) caller.reject(error)
    }
  }

  onError(error: unknown): void {
    for (const caller of this.#takeCallers()) caller.reject(error)
  }

  onNoAnswer(): void {
    if (this.callers.length > 0) this.#owner.askAgain(this.#takeCallers())
  }

  onEnd(): void {
    this.#owner.onEnd()
  }

  #takeCallers(): Waiter[] {
    const { callers } = this
    this.callers = []
    return callers
  }
}
