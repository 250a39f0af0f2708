import type { Call } from '../call.js'
import type { Look } from '../look.js'
import type { Outset } from '../store/store.js'
import type { Version } from '../store/versions.js'
import type { Entrant } from './gate.js'
import { type Attended, Load } from './load.js'

/**
 * One call of a loader, with the keys that it is to load. It belongs to no caller, so any may leave. It never
 * waits for a key that another holds, so batches that overlap cannot deadlock.
 */
export class Batch implements Attended, Entrant {
  readonly call: Call
  /** A refresh has no caller: it runs only with a claim, and reports its failure as an event. */
  readonly isRefresh: boolean
  /** Set if it may fail with no caller left to hear of it. */
  isUnattended: boolean
  /** Those that are still its own to load, and those of them that it has claimed in Redis. */
  loads: Load[] = []
  claimed: Load[] = []
  token = ''
  versions: Map<string, Version | Error> = new Map()
  outset: Outset | undefined
  /** When its latest caller arrived. */
  arrivedAt = 0
  /** Set once nothing is waited for or renewed any more. */
  hasEnded = false
  /** Each is called when it ends. */
  readonly onEnd: (() => unknown)[] = []
  readonly #onDeserted: (batch: Batch) => void
  #callers = 0
  #kind: string | undefined
  #controller: AbortController | undefined
  leaveQueue: ((reason: unknown) => void) | undefined

  constructor(call: Call, isRefresh: boolean, onDeserted: (batch: Batch) => void) {
    this.call = call
    this.isRefresh = this.isUnattended = isRefresh
    this.#onDeserted = onDeserted
  }

  /** Made on first use, as most loaders never ask for it. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController()
    return this.#controller.signal
  }

  /** When the first of its versions expires. */
  get versionsUntil(): number {
    let first = Number.POSITIVE_INFINITY
    for (const version of this.versions.values())
      if ('until' in version) first = Math.min(first, version.until)
    return first
  }

  /** The loader's source, and the first part of a key, if that is a word. */
  kind(): string {
    this.#kind ??= `${/^\D*?:/.exec(this.loads[0]?.look.key ?? '') ?? ''}${this.call.loader}`
    return this.#kind
  }

  add(look: Look): Load {
    const load = new Load(look, this)
    this.loads.push(load)
    return load
  }

  attend(arrivedAt: number): () => void {
    this.#callers++
    this.arrivedAt = Math.max(this.arrivedAt, arrivedAt)
    return () => {
      if (--this.#callers === 0 && !this.isRefresh) this.#onDeserted(this)
    }
  }

  outlastCaller(): void {
    this.isUnattended = true
  }

  end(): void {
    this.hasEnded = true
    for (const step of this.onEnd.splice(0)) step()
  }

  abort(reason: unknown): void {
    this.leaveQueue?.(reason)
    this.#controller ??= new AbortController()
    this.#controller.abort(reason)
  }

  throwIfAborted(): void {
    this.#controller?.signal.throwIfAborted()
  }
}
