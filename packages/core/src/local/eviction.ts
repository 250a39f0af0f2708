import type { Copy } from './copy.js'

/** The share of the copies that are on probation. The paper's tenth is too short a wait for keys that come in waves. */
const PROBATION_SHARE = 0.25
const MOST_USES = 3

/** A queue that is threaded through the copies, so that any of them can leave it at once. */
class Fifo {
  size = 0
  oldest: Copy | undefined
  #newest: Copy | undefined

  push(copy: Copy): void {
    copy.older = this.#newest
    if (this.#newest) this.#newest.newer = copy
    else this.oldest = copy
    this.#newest = copy
    this.size++
  }

  remove(copy: Copy): void {
    const { older, newer } = copy
    if (older) older.newer = newer
    else this.oldest = newer
    if (newer) newer.older = older
    else this.#newest = older
    copy.older = copy.newer = undefined
    this.size--
  }
}

/**
 * The order in which copies make room: S3-FIFO (Yang et al., SOSP 2023). A new copy waits in a short queue, and
 * goes if it is not read there, so a scan pushes out nothing that is in use. In the main queue, a copy goes round
 * once more for each hit, up to three times. A hit only adds to `uses`, and an eviction takes constant time on average.
 */
export class Eviction {
  readonly #probation = new Fifo()
  readonly #main = new Fifo()

  /** A copy that `isProven`, by a miss not long before, skips probation. */
  add(copy: Copy): void {
    this.#queueOf(copy).push(copy)
  }

  remove(copy: Copy): void {
    this.#queueOf(copy).remove(copy)
  }

  /** Goes through all copies, round and round. It is undefined only if there are none. */
  after(copy: Copy | undefined): Copy | undefined {
    const [first, second] = copy?.isProven ? [this.#probation, this.#main] : [this.#main, this.#probation]
    return copy?.newer ?? first.oldest ?? second.oldest
  }

  /** The copy that should go next; there must be one. A pinned copy goes only if all are. */
  victim(isPinned: (copy: Copy) => boolean): Copy {
    const size = this.#probation.size + this.#main.size
    for (let pardons = size; ; ) {
      const isCrowded = this.#probation.size > size * PROBATION_SHARE
      const copy = (
        isCrowded ? this.#probation.oldest : (this.#main.oldest ?? this.#probation.oldest)
      ) as Copy
      if (copy.uses === 0 && !(isPinned(copy) && pardons-- > 0)) return copy
      this.remove(copy)
      copy.uses = copy.isProven ? Math.max(Math.min(copy.uses, MOST_USES) - 1, 0) : 0
      copy.isProven = true
      this.add(copy)
    }
  }

  #queueOf(copy: Copy): Fifo {
    return copy.isProven ? this.#main : this.#probation
  }
}
