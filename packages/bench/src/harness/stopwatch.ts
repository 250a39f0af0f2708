import { setImmediate } from 'node:timers/promises'
import { check, checkLocal } from './checks.js'
import { percentile } from './statistics.js'
import type { Statistic, Workload } from './suite.js'

/** Between batches the event loop turns, as it does in a server, so that timers and sockets are served. */
const BATCH_MS = 5
const PERCENTILES = { p50: 0.5, p99: 0.99 }

/** Times rounds of one workload. */
export class Stopwatch {
  readonly #workload: Workload
  readonly #callers: number
  readonly #statistic: Statistic
  #nextIndex = 0
  /** Operations for each caller in a batch. */
  #batchSize = 1

  constructor(workload: Workload, callers: number, statistic: Statistic) {
    if (workload.beforeOperation && statistic === 'mean') {
      throw new Error("beforeOperation needs the statistic 'p50' or 'p99'")
    }
    this.#workload = workload
    this.#callers = callers
    this.#statistic = statistic
  }

  /** Checks each result for a while, then lets the compiler settle on the timed loop. */
  async warmUp(ms: number): Promise<void> {
    await this.#workload.beforeRound?.()
    await this.#oneByOne(ms / 2)
    await this.#time(ms)
  }

  /** Runs for about `ms`, and resolves to nanoseconds per operation. */
  async round(ms: number): Promise<number> {
    const workload = this.#workload
    await workload.beforeRound?.()
    const firstIndex = this.#nextIndex
    const firstHits = workload.localHits?.() ?? 0
    const time = await this.#time(ms)
    if (workload.localHits) checkLocal(workload.localHits() - firstHits, this.#nextIndex - firstIndex)
    return time * 1e6
  }

  async #time(ms: number): Promise<number> {
    if (this.#statistic === 'mean') return this.#inBatches(ms)
    return percentile(await this.#oneByOne(ms), PERCENTILES[this.#statistic])
  }

  async #inBatches(ms: number): Promise<number> {
    let elapsed = 0
    let operations = 0
    while (elapsed < ms) {
      const size = this.#batchSize
      const first = this.#nextIndex
      this.#nextIndex += size * this.#callers
      const start = performance.now()
      const results = await this.#eachCaller((caller) => repeat(this.#workload, first + caller * size, size))
      // Work that a contender has put off to the end of the turn is part of its time.
      await setImmediate()
      const time = performance.now() - start
      elapsed += time
      operations += size * this.#callers
      for (const [caller, result] of results.entries()) this.#check(result, first + (caller + 1) * size - 1)
      if (time < BATCH_MS) this.#batchSize *= 2
    }
    return elapsed / operations
  }

  async #oneByOne(ms: number): Promise<number[]> {
    const times: number[] = []
    const end = performance.now() + ms
    await this.#eachCaller(async () => {
      do {
        const index = this.#nextIndex++
        await this.#workload.beforeOperation?.(index)
        const start = performance.now()
        const result = await this.#workload.operation(index)
        times.push(performance.now() - start)
        this.#check(result, index)
        await setImmediate()
      } while (performance.now() < end)
    })
    return times
  }

  #eachCaller<T>(loop: (caller: number) => Promise<T>): Promise<T[]> {
    return Promise.all(Array.from({ length: this.#callers }, (_, caller) => loop(caller)))
  }

  #check(result: unknown, index: number): void {
    check(result, this.#workload.expected(index))
  }
}

async function repeat(workload: Workload, first: number, count: number): Promise<unknown> {
  let result: unknown
  for (let index = first; index < first + count; index++) result = await workload.operation(index)
  return result
}
