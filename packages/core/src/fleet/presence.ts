import { hostname } from 'node:os'
import type { Clock } from '../base/clock.js'
import type { Policy } from '../hotness/policy.js'
import type { Scope } from '../protocol/channels.js'
import type { DetectorMessage } from '../protocol/messages.js'
import type { RuleCounts } from '../protocol/rule-counts.js'
import { totalsOf } from './totals.js'
import { VERSION } from './version.js'

export interface PresenceParts {
  /** 16 hexadecimal digits. */
  instance: string
  clock: Clock
  policy: Pick<Policy, 'own' | 'mode'>
  stats(): { byRule: RuleCounts[] }
}

/** What an instance tells detectors about itself. */
export class Presence {
  readonly #parts: PresenceParts
  readonly #scope: Scope
  readonly #startedAt: number

  constructor(parts: PresenceParts, scope: Scope) {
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
    }
  }

  status(stamp: string, leaving: boolean): DetectorMessage<'status'> {
    const { instance, policy } = this.#parts
    const stats = this.#parts.stats()
    return {
      type: 'status',
      from: instance,
      mode: policy.mode,
      stamp,
      ...totalsOf(stats),
      byRule: stats.byRule,
      leaving,
    }
  }
}
