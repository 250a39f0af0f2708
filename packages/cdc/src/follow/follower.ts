import { Problems } from 'hotkeep/protocol'
import { rest } from '../base/wait.js'
import type { Context } from '../context/context.js'
import { Ledger } from '../context/ledger.js'
import { Gap } from '../source/source.js'
import type { Counts } from './pipeline.js'
import { type Office, Reshaped, Term } from './term.js'

const RETRY_MS = 500
const INTERRUPTED = 'Cannot follow the change log'

export interface FollowerStatus extends Counts {
  /** `'starting'` also covers the time from a failure until the log is read again. */
  role: 'leader' | 'standby' | 'starting' | 'stopped'
  /** The age of the oldest change that waits, or the time since a failure if longer. 0 on a standby. */
  lagMs: number
  /** What is going wrong now. */
  problems: string[]
}

/** Leads whenever it can have the lease, and stands by otherwise. No failure ends it. */
export class Follower {
  /** Settles when it first leads or stands by, or fails to. */
  readonly started: Promise<void>
  readonly #office: Office
  readonly #stop = new AbortController()
  #role: FollowerStatus['role'] = 'starting'
  #term: Term | undefined
  #interruptedAt: number | undefined
  #running: Promise<void> | undefined

  constructor(context: Context) {
    this.#office = {
      context,
      ledger: new Ledger(context),
      counts: { changes: 0, invalidations: 0, updates: 0, updateErrors: 0, retirements: 0, gaps: 0 },
      problems: new Problems(context.log),
      gap: undefined,
      shapes: new Map(),
    }
    this.started = new Promise((resolve, reject) => {
      this.#running = this.#run(resolve, reject)
    })
  }

  status(): FollowerStatus {
    const { counts, problems } = this.#office
    const now = Date.now()
    const since = Math.min(this.#term?.pipeline?.oldest ?? now, this.#interruptedAt ?? now)
    return {
      role: this.#role,
      lagMs: Math.max(0, Math.round(now - since)),
      problems: problems.list(),
      ...counts,
    }
  }

  /** Saves the checkpoint and gives up the lease, so that a standby takes over at once. */
  async close(): Promise<void> {
    this.#office.problems.close()
    this.#stop.abort()
    await this.#running
    this.#role = 'stopped'
  }

  async #run(onStarted: () => void, onFailed: (error: unknown) => void): Promise<void> {
    const office = this.#office
    const { ledger, problems, context } = office
    const { signal } = this.#stop
    let announced: string | undefined
    const become = (role: 'leader' | 'standby') => {
      if (announced !== role)
        context.log.info(role === 'leader' ? 'Following the change log' : 'Standing by: another copy leads')
      announced = role
      this.#role = role
      this.#interruptedAt = undefined
      problems.clear(INTERRUPTED)
      onStarted()
    }
    while (!signal.aborted) {
      try {
        if (!(await ledger.acquire())) {
          office.gap = undefined
          become('standby')
        } else if (!signal.aborted) {
          this.#role = 'starting'
          this.#term = new Term(office)
          throw await this.#term.run(signal, () => become('leader'))
        }
      } catch (reason) {
        this.#interruptedAt ??= this.#term?.pipeline?.oldest ?? Date.now()
        this.#role = 'starting'
        this.#term = undefined
        if (reason instanceof Reshaped) continue
        if (reason instanceof Gap) office.gap = reason
        else onFailed(reason)
        problems.raise(INTERRUPTED, reason instanceof AggregateError ? reason.errors[0] : reason)
        // A standby may be able to reach what this copy cannot.
        if (!signal.aborted) await ledger.release()
      }
      await rest(RETRY_MS, signal)
    }
    await ledger.release()
  }
}
