import type { Lease } from './copy.js'

/** More fills wait for a later miss, so that a cold start cannot flood a link and delay its heartbeats. */
const MAX_FILLS = 512

/** A read whose answer may become a copy, unless something voids it first. */
export interface Fill {
  readonly name: string
  readonly signature: string
  readonly lease: Lease
  voided: boolean
}

/** The fills in flight and the writes pending, by Redis key. A key never has both. */
export class Guards {
  /** Fills in flight, void or not. */
  filling = 0
  readonly #fills = new Map<string, Fill[]>()
  #writes = new Map<string, number>()
  #flushes = 0
  readonly #waiters = new Map<string, { written: Promise<void>; wake: () => void }>()

  /**
   * Call it before the read is sent. An invalidation travels on another socket and can arrive first:
   *   1. Redis answers the read with v1;  2. someone writes v2;
   *   3. the invalidation arrives;        4. the answer arrives, and must be thrown away.
   */
  beginFill(name: string, signature: string, lease: Lease): Fill | undefined {
    if (this.filling >= MAX_FILLS || this.isWriting(name)) return undefined
    const fills = this.#fills.get(name) ?? []
    if (fills.some((fill) => fill.signature === signature && !fill.voided)) return undefined
    const fill = { name, signature, lease, voided: false }
    this.#fills.set(name, [...fills, fill])
    this.filling++
    return fill
  }

  endFill(fill: Fill): void {
    const others = this.#fills.get(fill.name)?.filter((other) => other !== fill) ?? []
    if (others.length > 0) this.#fills.set(fill.name, others)
    else this.#fills.delete(fill.name)
    this.filling--
  }

  /** Returns whether there was one to void. */
  voidFills(name: string): boolean {
    let any = false
    for (const fill of this.#fills.get(name) ?? []) {
      any ||= !fill.voided
      fill.voided = true
    }
    return any
  }

  /** Those under `lease`, or all. */
  voidAllFills(lease?: Lease): void {
    for (const fills of this.#fills.values()) {
      for (const fill of fills) fill.voided ||= lease === undefined || fill.lease === lease
    }
  }

  /** Undefined stands for every key. */
  beginWrite(name: string | undefined): void {
    if (name === undefined) this.#flushes++
    else this.#writes.set(name, (this.#writes.get(name) ?? 0) + 1)
  }

  endWrite(name: string | undefined): void {
    if (name === undefined) this.#flushes--
    else {
      const left = (this.#writes.get(name) ?? 1) - 1
      if (left > 0) this.#writes.set(name, left)
      else this.#writes.delete(name)
      // A new Map is young. An old one would put each table that it grows into in the old generation.
      if (this.#writes.size === 0) this.#writes = new Map()
    }
    if (this.#waiters.size > 0) this.#wake(name === undefined ? [...this.#waiters.keys()] : [name])
  }

  isWriting(name: string): boolean {
    return this.#flushes > 0 || (this.#writes.size > 0 && this.#writes.has(name))
  }

  /** Resolves once no write to the key is pending. */
  whenWritten(name: string): Promise<void> {
    if (!this.isWriting(name)) return Promise.resolve()
    let waiter = this.#waiters.get(name)
    if (waiter === undefined) {
      let wake = () => {}
      const written = new Promise<void>((resolve) => {
        wake = resolve
      })
      waiter = { written, wake }
      this.#waiters.set(name, waiter)
    }
    return waiter.written
  }

  #wake(names: string[]): void {
    for (const name of names) {
      if (this.isWriting(name)) continue
      this.#waiters.get(name)?.wake()
      this.#waiters.delete(name)
    }
  }
}
