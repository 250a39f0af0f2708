import { hostname } from 'node:os'
import type { Clock } from '../base/clock.js'
import type { Policy } from '../hotness/policy.js'
import type { Scope } from '../protocol/channels.js'
import type { DetectorMessage } from '../protocol/messages.js'
import type { RuleCounts } from '../protocol/rule-counts.js'
import { WIRE_VERSION } from '../protocol/wire.js'
import { totalsOf } from './totals.js'
import { VERSION } from './version.js'

/** The time between the statuses of an instance that has nothing to report. Some services bill by command. */
const IDLE_STATUS_MS = 45_000
/** An instance is idle while none of these stats changes. */
const ACTIVITY_STATS = ['localHits', 'misses', 'writes', 'errors', 'staleCopies', 'serving', 'localEntries']

type Status = DetectorMessage<'status'>

export interface InstanceStatusParts {
  /** 16 hexadecimal digits. */
  instance: string
  clock: Clock
  policy: Pick<Policy, 'own' | 'mode'>
  stats(): { byRule: RuleCounts[] }
}

/** What an instance tells detectors about itself. */
export class InstanceStatus {
  readonly #parts: InstanceStatusParts
  readonly #scope: Scope
  readonly #startedAt: number
  #checkedAt = Number.NEGATIVE_INFINITY
  #sentAt = 0
  #idleMs = 0
  /** The activity stats of the last status, and whether that status announced that the instance was idle. */
  #lastActivity = ''
  #isIdle = false

  constructor(parts: InstanceStatusParts, scope: Scope) {
    this.#parts = parts
    this.#scope = scope
    this.#startedAt = parts.clock.now()
  }

  hello(): DetectorMessage<'hello'> {
    const { instance, clock, policy } = this.#parts
    return {
      type: 'hello',
      from: instance,
      ...this.#scope,
      host: hostname(),
      pid: process.pid,
      version: VERSION,
      uptimeMs: Math.round(clock.now() - this.#startedAt),
      // The pattern of a rule that keeps names secret may be a secret name itself.
      rules: policy.own.filter(({ report }) => report),
      wire: WIRE_VERSION,
    }
  }

  /** Makes the next call of `dueStatus` give one. */
  restart(): void {
    this.#checkedAt = Number.NEGATIVE_INFINITY
    this.#lastActivity = ''
  }

  /**
   * Returns a status if one is due: every `everyMs` while the instance is active. If it `mayIdle`, one more status says
   * that it has gone idle, and the next comes after `IDLE_STATUS_MS`.
   */
  dueStatus(stamp: string, everyMs: number, mayIdle: boolean): Status | undefined {
    const now = this.#parts.clock.now()
    const sinceMs = now - this.#checkedAt
    // The timer that asks may fire a little early.
    if (sinceMs < everyMs - 100) return undefined
    this.#checkedAt = now
    const status = this.status(stamp, everyMs)
    const { mode, counters, gauges } = status
    const activity = [mode, stamp, ...ACTIVITY_STATS.map((name) => counters[name] ?? gauges[name])].join()
    const isIdle = mayIdle && activity === this.#lastActivity
    const idleMs = Math.max(everyMs, IDLE_STATUS_MS)
    if (isIdle && this.#isIdle && now - this.#sentAt < idleMs) {
      this.#idleMs += sinceMs
      return undefined
    }
    this.#lastActivity = activity
    this.#isIdle = isIdle
    this.#sentAt = now
    return isIdle ? { ...status, nextMs: idleMs } : status
  }

  status(stamp: string, nextMs: number): Status {
    const { instance, policy, clock } = this.#parts
    const stats = this.#parts.stats()
    return {
      type: 'status',
      from: instance,
      mode: policy.mode,
      stamp,
      ...totalsOf(stats),
      byRule: stats.byRule,
      leaving: false,
      activeMs: Math.max(Math.round(clock.now() - this.#startedAt - this.#idleMs), 0),
      nextMs,
    }
  }
}
