import { setTimeout as sleep } from 'node:timers/promises'
import type { StoredEntry } from 'hotkeep'
import { checkInteger } from 'hotkeep/protocol'
import { poll } from '../base/wait.js'
import type { Context } from '../context/context.js'
import { Ledger } from '../context/ledger.js'
import type { Catalog } from '../source/source.js'
import type { Verdict } from './compare.js'
import { judge } from './judge.js'
import { plan, type Subject } from './plan.js'

const MAX_STEP = 200
const MAX_SUSPECTS = 2000
/** For an app that invalidates by itself, just after it commits. */
const GRACE_MS = 1000
const CATCH_UP_MS = 30_000

export interface ReconcileReport {
  /** Entries compared with their rows. */
  checked: number
  /** Those that differ, and that no invalidation was on its way to. */
  differences: number
  /** Those invalidated. */
  repaired: number
  /** Entries that could not be compared, or not while the leader lagged. */
  unchecked: number
  /** The templates that were left out: those of tags, plain keys, filters and missing tables. */
  skipped: string[]
}

export interface Difference {
  table: string
  key: string
  reason: string
}

export interface ReconcileOptions {
  /** Reports without repairing. Default: the config's `reconcile.dryRun`, or false. */
  dryRun?: boolean | undefined
  /** The most entries read in a second. Default: the config's `reconcile.rate`, or 1,000. */
  rate?: number | undefined
  onDifference?: ((difference: Difference) => void) | undefined
  /** Called after each step, with the counts so far. */
  onProgress?: ((report: ReconcileReport) => void) | undefined
  signal?: AbortSignal | undefined
}

/** One pass over the cached entries that the mappings cover. */
export class Reconciliation {
  readonly #context: Context
  readonly #options: ReconcileOptions
  readonly #signal: AbortSignal
  readonly #rate: number
  readonly #dryRun: boolean
  readonly #report: ReconcileReport = { checked: 0, differences: 0, repaired: 0, unchecked: 0, skipped: [] }
  #nextStepAt = 0

  constructor(context: Context, options: ReconcileOptions) {
    const defaults = context.settings.reconcile
    this.#context = context
    this.#options = options
    this.#signal = options.signal ?? new AbortController().signal
    this.#rate = checkInteger(options.rate ?? defaults.rate, 'rate', 1, 1_000_000)
    this.#dryRun = options.dryRun ?? defaults.dryRun
  }

  async run({ shapes }: Catalog): Promise<ReconcileReport> {
    const { subjects, skipped } = plan(this.#context.settings.mappings, shapes)
    this.#report.skipped = skipped
    for (const subject of subjects) await this.#sweep(subject)
    return this.#report
  }

  async #sweep(subject: Subject): Promise<void> {
    const { key } = subject.target
    const size = Math.min(MAX_STEP, Math.ceil(this.#rate / 10))
    const step: StoredEntry[] = []
    const suspects = new Map<string, string>()
    let seen = 0
    const flush = async (isLast: boolean) => {
      await this.#pace(seen)
      seen = 0
      for (const [{ key, writeId }, verdict] of await this.#judge(subject, step.splice(0))) {
        this.#report[verdict === 'unknown' ? 'unchecked' : 'checked']++
        if (typeof verdict === 'object') suspects.set(key, writeId)
      }
      if (suspects.size >= (isLast ? 1 : MAX_SUSPECTS)) {
        await this.#settle(subject, [...suspects], size)
        suspects.clear()
      }
      this.#options.onProgress?.({ ...this.#report })
    }
    for await (const entry of this.#context.cache.entries(key.prefix)) {
      if (subject.owns(entry.key)) step.push(entry)
      if (++seen === size) await flush(false)
    }
    await flush(true)
  }

  /**
   * An entry whose row has just been written differs until its invalidation arrives. So it counts only
   * if the very same write of it is still there once the leader has passed the end of the log.
   */
  async #settle(subject: Subject, suspects: [key: string, writeId: string][], size: number): Promise<void> {
    const { cache, source } = this.#context
    const ledger = new Ledger(this.#context)
    const head = await source.head()
    const deadline = performance.now() + CATCH_UP_MS
    let isCaughtUp = false
    await sleep(GRACE_MS, undefined, { signal: this.#signal })
    await poll(async () => {
      isCaughtUp = ((await ledger.leader())?.position ?? head) >= head
      return isCaughtUp || performance.now() > deadline
    }, this.#signal)
    if (!isCaughtUp) {
      this.#report.checked -= suspects.length
      this.#report.unchecked += suspects.length
      return
    }
    while (suspects.length > 0) {
      const step = suspects.splice(0, size)
      await this.#pace(step.length)
      const entries = await Promise.all(step.map(([key]) => cache.peek(key)))
      const unmoved = entries.flatMap((entry, index) =>
        entry && entry.writeId === step[index]?.[1] ? [entry] : [],
      )
      const wrong: string[] = []
      for (const [{ key }, verdict] of await this.#judge(subject, unmoved)) {
        if (typeof verdict !== 'object') continue
        wrong.push(key)
        this.#options.onDifference?.({ table: subject.table, key, reason: verdict.differs })
      }
      this.#report.differences += wrong.length
      if (this.#dryRun) continue
      await cache.invalidate(wrong)
      this.#report.repaired += wrong.length
    }
  }

  /** A list counts against the rate with each of its rows. */
  async #judge(subject: Subject, entries: StoredEntry[]): Promise<[StoredEntry, Verdict][]> {
    const { verdicts, lookups } = await judge(this.#context.source, subject, entries)
    if (lookups > entries.length) await this.#pace(lookups - entries.length)
    return verdicts
  }

  async #pace(entries: number): Promise<void> {
    const now = performance.now()
    await sleep(Math.max(0, this.#nextStepAt - now), undefined, { signal: this.#signal })
    this.#nextStepAt = Math.max(now, this.#nextStepAt) + (entries * 1000) / this.#rate
  }
}
