import { AsyncLocalStorage } from 'node:async_hooks'
import { OverloadError } from './errors.js'

/** One loader call's place under the cap. */
export class Slot {
  held = true
  ended = false
  /** The reads of its own that the loader is waiting for. */
  nested = 0
  readonly followed: boolean

  constructor(followed: boolean) {
    this.followed = followed
  }
}

/**
 * The cap on concurrent loads, with its bounded queue.
 *
 * A loader that waits for a nested read lends its slot meanwhile, or a full set of them would wait for
 * ever. Telling that a read is nested takes AsyncLocalStorage, which slows every promise in the process,
 * so it follows only the loads that start with a quarter of the slots taken. That is enough: whenever
 * the gate is full, most slots belong to loads that will either finish or lend.
 */
export class Gate {
  running = 0
  readonly #limit: number
  readonly #maxQueued: number
  readonly #context = new AsyncLocalStorage<Slot>()
  /** Sets, as queues that can also lose a member. Work that a running loader waits for goes first. */
  readonly #urgent = new Set<() => void>()
  readonly #ordinary = new Set<() => void>()
  #followed = 0

  constructor(limit: number, maxQueued: number) {
    this.#limit = limit
    this.#maxQueued = maxQueued
  }

  get queued(): number {
    return this.#urgent.size + this.#ordinary.size
  }

  /** Throws `OverloadError` if the queue is full. `onQueued` gets the function that leaves the queue. */
  async enter(onQueued: (leave: (reason: unknown) => void) => void): Promise<Slot> {
    if (this.running < this.#limit) this.running++
    else if (this.queued >= this.#maxQueued) throw new OverloadError(this.running, this.queued)
    else {
      const queue = this.#parent() ? this.#urgent : this.#ordinary
      await new Promise<void>((admit, reject) => {
        queue.add(admit)
        onQueued((reason) => queue.delete(admit) && reject(reason))
      })
    }
    const slot = new Slot(this.running > this.#limit / 4)
    if (slot.followed) this.#followed++
    return slot
  }

  run<Result>(slot: Slot, loader: () => Result): Result {
    return slot.followed ? this.#context.run(slot, loader) : loader()
  }

  leave(slot: Slot): void {
    if (slot.ended) return
    slot.ended = true
    if (slot.followed && --this.#followed === 0) this.#context.disable()
    this.#giveUp(slot)
  }

  /** Waits for `work`. If a loader is asking, its slot serves others until then. */
  async lendDuring<Result>(work: Promise<Result>): Promise<Result> {
    const slot = this.#parent()
    if (!slot) return work
    slot.nested++
    this.#giveUp(slot)
    try {
      return await work
    } finally {
      if (--slot.nested === 0 && !slot.ended) await this.#takeBack(slot)
    }
  }

  #parent(): Slot | undefined {
    const slot = this.#followed > 0 ? this.#context.getStore() : undefined
    return slot?.ended ? undefined : slot
  }

  async #takeBack(slot: Slot): Promise<void> {
    if (this.running < this.#limit) this.running++
    else await new Promise<void>((admit) => this.#urgent.add(admit))
    if (slot.ended || slot.held || slot.nested > 0) this.#pass()
    else slot.held = true
  }

  #giveUp(slot: Slot): void {
    if (!slot.held) return
    slot.held = false
    this.#pass()
  }

  #pass(): void {
    const queue = this.#urgent.size > 0 ? this.#urgent : this.#ordinary
    const [admit] = queue
    if (admit === undefined) {
      this.running--
      return
    }
    queue.delete(admit)
    admit()
  }
}
