import { type Feed, type Mark, QUERY_TIMEOUT_MS, type Stream } from '../source.js'

const SECOND_MS = 1000

/**
 * A stamp is a whole second, so a file that is reset within the second of its birth is followed by one
 * of the same name and stamp. A mark is therefore held back until its file has outlived that second.
 * Changes are not: they are applied at once, and at worst read again.
 */
export class YoungMarks {
  readonly #openedAt: number
  readonly #now: () => number
  /** The latest mark of each stamp, oldest first. */
  readonly #held: { mark: Mark; due: number }[] = []

  /** `openedAt`: the server's clock, as a stamp, some time before the stream was opened. */
  constructor(openedAt: number, now = () => performance.now()) {
    this.#openedAt = openedAt
    this.#now = now
  }

  hold(mark: Mark): void {
    if (mark.stamp === undefined) return
    const last = this.#held.at(-1)
    if (last?.mark.stamp === mark.stamp) last.mark = mark
    else this.#held.push({ mark, due: mark.stamp < this.#openedAt ? 0 : this.#now() + SECOND_MS })
  }

  /** The latest mark that is old enough. Call it when the server has just sent something. */
  ripe(): Mark | undefined {
    const now = this.#now()
    const index = this.#held.findLastIndex(({ due }) => due <= now)
    if (index < 0) return undefined
    this.#held.splice(0, index)
    return this.#held[0]?.mark
  }
}

/**
 * Reads up to the first mark that can be saved: only a file's first event tells its stamp.
 * What lies between is dropped, once it is visible, since the caller retires everything anyway.
 */
export async function firstMark(open: (feed: Feed) => Stream, signal: AbortSignal): Promise<Mark> {
  const limit = AbortSignal.any([signal, AbortSignal.timeout(QUERY_TIMEOUT_MS)])
  limit.throwIfAborted()
  let stream: Stream | undefined
  let onAbort = () => {}
  try {
    const mark = await new Promise<Mark>((resolve, fail) => {
      onAbort = () => fail(limit.reason)
      limit.addEventListener('abort', onAbort)
      stream = open({ advance: resolve, fail, change() {}, retire() {}, committedAt() {}, heard() {} })
    })
    await stream?.whenVisible(signal)
    return mark
  } finally {
    limit.removeEventListener('abort', onAbort)
    await stream?.close()
  }
}
