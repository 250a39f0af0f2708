import type { Writable } from 'node:stream'

/** A batch leaves at this size, so that Redis works on one while the next is being made. */
const BATCH_SIZE = 32

/**
 * Sends the reads of one tick in one system call, by corking their socket. They stay separate commands
 * in their own order, so each gets the reply, error or redirection that it would have got alone.
 */
export class ReadBatches {
  readonly #corked: Writable[] = []
  #reads = 0
  #isScheduled = false

  /** Call it just before a read is written to `socket`. */
  add(socket: Writable): void {
    if (this.#reads++ === BATCH_SIZE) this.flush()
    if (this.#corked.includes(socket)) return
    socket.cork()
    this.#corked.push(socket)
    if (this.#isScheduled) return
    this.#isScheduled = true
    process.nextTick(this.#endTick)
  }

  /** Call it after any other command: a write must be on its way when the call returns, as on a plain client. */
  flush(): void {
    this.#reads = 0
    while (this.#corked.length > 0) this.#corked.pop()?.uncork()
  }

  readonly #endTick = (): void => {
    this.#isScheduled = false
    this.flush()
  }
}
