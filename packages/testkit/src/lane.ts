import type { Socket } from 'node:net'

/** One direction of a proxied connection. Bytes, and the close that follows them, keep their order. */
export class Lane {
  readonly #to: Socket
  /** A `null` chunk is the sender's close. */
  readonly #queue: { chunk: Buffer | null; arrived: number }[] = []
  #held = false
  #delay = 0
  #bytes = 0
  #timer: NodeJS.Timeout | undefined

  constructor(to: Socket) {
    this.#to = to
    to.once('close', () => this.#flush())
  }

  /** Bytes that have arrived and not yet been passed on. */
  get bytes(): number {
    return this.#bytes
  }

  push(chunk: Buffer | null): void {
    this.#queue.push({ chunk, arrived: performance.now() })
    this.#bytes += chunk?.length ?? 0
    this.#flush()
  }

  hold(held: boolean): void {
    this.#held = held
    this.#flush()
  }

  delay(ms: number): void {
    this.#delay = ms
    this.#flush()
  }

  #flush(): void {
    clearTimeout(this.#timer)
    if (this.#to.destroyed) {
      this.#queue.length = 0
      this.#bytes = 0
    }
    for (let next = this.#queue[0]; next && !this.#held; next = this.#queue[0]) {
      const wait = next.arrived + this.#delay - performance.now()
      if (wait > 0) {
        this.#timer = setTimeout(() => this.#flush(), wait)
        return
      }
      this.#queue.shift()
      this.#bytes -= next.chunk?.length ?? 0
      if (next.chunk) this.#to.write(next.chunk)
      else this.#to.end()
    }
  }
}
