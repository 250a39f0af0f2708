import { setImmediate } from 'node:timers/promises'
import { check, checkLocal } from '../harness/checks.js'
import { allocatedBytes, keptBytes } from '../harness/usage.js'
import type { Call } from './call.js'
import { NOISE_BYTES, type Sample } from './growth.js'

/** Calls are timed in batches, which grow until one takes this long. */
const BATCH_MS = 4
/** A call is not repeated for its time once this many budgets are spent on it. */
const PATIENCE = 5
const LEAST_BATCHES = 3

/** Makes one call again and again, with a new index each time, and keeps the best time. */
class Trial {
  readonly #call: Call
  made = 0
  /** The batches are short, and noise only adds time. */
  bestNs = Number.POSITIVE_INFINITY
  #lastResult: unknown

  constructor(call: Call) {
    this.#call = call
  }

  async prepare(): Promise<void> {
    await this.#call.beforeOperation?.(this.made)
  }

  /** Resolves to the milliseconds that `count` calls took. */
  async batch(count: number): Promise<number> {
    const call = this.#call
    const end = this.made + count
    let result: unknown
    const began = performance.now()
    for (let index = this.made; index < end; index++) result = await call.operation(index)
    // Work that is put off to the end of the turn is part of the time.
    await setImmediate()
    const ms = performance.now() - began
    this.made = end
    this.#lastResult = result
    this.bestNs = Math.min(this.bestNs, (ms * 1e6) / count)
    return ms
  }

  /** What one more call leaves after a full collection, its result included. */
  async kept(): Promise<number> {
    this.#lastResult = undefined
    await this.prepare()
    const before = await keptBytes()
    await this.batch(1)
    return (await keptBytes()) - before
  }

  checkLast(): void {
    check(this.#lastResult, this.#call.expected(this.made - 1))
  }
}

async function repeat(trial: Trial, budgetMs: number, isBatched: boolean): Promise<void> {
  const began = performance.now()
  let [batches, count] = [0, 1]
  do {
    await trial.prepare()
    if ((await trial.batch(count)) < BATCH_MS && isBatched) count *= 2
  } while (performance.now() - began < budgetMs * (++batches < LEAST_BATCHES ? PATIENCE : 1))
}

/** Times a call for about `budgetMs` and takes its memory. Its first and last results are checked. */
export async function sample(call: Call, budgetMs: number): Promise<Sample> {
  const trial = new Trial(call)
  await call.beforeRound?.()
  if (call.once) {
    const kept = await trial.kept()
    trial.checkLast()
    return { ns: trial.bestNs, bytes: call.residentBytes?.() ?? kept, flat: call.flat }
  }
  const firstHits = call.localHits?.() ?? 0
  await trial.prepare()
  // Collections are slow, and a call cannot keep more than it allocates.
  const mayKeep = (await allocatedBytes(() => trial.batch(1))) > NOISE_BYTES
  trial.checkLast()
  let bytes = mayKeep ? await trial.kept() : 0
  // A table that happened to double does not do so twice running.
  if (bytes > NOISE_BYTES) bytes = Math.min(bytes, await trial.kept())
  if (trial.made === 1 || trial.bestNs < budgetMs * 1e6) await repeat(trial, budgetMs, !call.beforeOperation)
  trial.checkLast()
  if (call.localHits) checkLocal(call.localHits() - firstHits, trial.made)
  return { ns: trial.bestNs, bytes, flat: call.flat }
}
