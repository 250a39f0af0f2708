type Deliver = (outcome: never) => unknown

/** Hands replies over in the order of their arrival, though some must wait for a fence. */
export class ReplyOrder {
  readonly #waiting: { deliver: Deliver; outcome: unknown; isFree: boolean }[] = []

  pass(deliver: Deliver, outcome: unknown, fence: Promise<unknown> | undefined): void {
    if (fence === undefined && this.#waiting.length === 0) {
      deliver(outcome as never)
      return
    }
    const reply = { deliver, outcome, isFree: fence === undefined }
    this.#waiting.push(reply)
    fence?.then(() => {
      reply.isFree = true
      // Deferred, so that the replies which share a fence leave in one run.
      if (this.#waiting[0] === reply) queueMicrotask(() => this.#release())
    })
  }

  #release(): void {
    const blocked = this.#waiting.findIndex(({ isFree }) => !isFree)
    for (const { deliver, outcome } of this.#waiting.splice(
      0,
      blocked < 0 ? this.#waiting.length : blocked,
    )) {
      deliver(outcome as never)
    }
  }
}
