import {
  type DetectorMessage,
  MAX_RULES,
  type Mode,
  plainRule,
  RULE_COUNT_NAMES,
  type RuleCounts,
  RuleTotals,
} from 'hotkeep/protocol'
import { LIMITS } from '../limits.js'
import type { AppTotals, InstanceView } from '../views.js'
import { Lag } from './lag.js'
import type { AppScope, RuleList, Scopes } from './scopes.js'

const FORGET_MS = 30_000
const HISTORY_SAMPLES = 300
/** Different names among one app's counters, and among its gauges. */
const MAX_NAMES = 128

type Amounts = Record<string, number>
type Totals = Omit<AppTotals, 'byRule'> & { byRule: RuleTotals }

export interface Instance {
  readonly id: string
  readonly scope: AppScope
  readonly rules: RuleList | undefined
  readonly about: Pick<InstanceView, 'host' | 'pid' | 'version' | 'startedAt'>
  readonly lag: Lag
  /** False for one that may have been counted before it fell silent and was forgotten. */
  readonly isNews: boolean
  live: boolean
  heardAt: number
  statusAt: number | undefined
  mode: Mode
  stamp: string
  counters: Amounts
  gauges: Amounts
  rates: Amounts
  byRule: Map<string, RuleCounts>
}

/** Every instance of the fleet, and each app's totals. Statuses go to all replicas, so each has them all. */
export class Instances {
  /** Hellos and rule lists turned away at a limit. */
  refused = 0
  readonly #scopes: Scopes
  readonly #byId = new Map<string, Instance>()
  readonly #totals = new Map<string, Totals>()
  readonly #startedAt: number

  constructor(scopes: Scopes, now: number) {
    this.#scopes = scopes
    this.#startedAt = now
  }

  get size(): number {
    return this.#byId.size
  }

  get(id: string): Instance | undefined {
    return this.#byId.get(id)
  }

  of(app: string): Instance[] {
    return [...this.#byId.values()].filter(({ scope }) => scope.app === app)
  }

  all(): Iterable<Instance> {
    return this.#byId.values()
  }

  totals(app: string): AppTotals {
    const totals = this.#totals.get(app) ?? noTotals()
    return { ...totals, byRule: totals.byRule.list() }
  }

  /** Undefined at a limit. */
  greet(hello: DetectorMessage<'hello'>, now: number): Instance | undefined {
    const known = this.#byId.get(hello.from)
    if (known) return known
    const scope = this.size < LIMITS.instances ? this.#scopes.open(hello) : undefined
    const rules = scope && this.#scopes.addRules(scope, hello.rules)
    if (!rules) this.refused++
    if (!scope) return undefined
    const { from: id, host, pid, version, uptimeMs } = hello
    const instance: Instance = {
      id,
      scope,
      rules,
      about: { host, pid, version, startedAt: Date.now() - uptimeMs },
      lag: new Lag(),
      isNews: Math.min(uptimeMs, now - this.#startedAt) < FORGET_MS,
      live: true,
      heardAt: now,
      statusAt: undefined,
      mode: 'serve',
      stamp: '',
      counters: {},
      gauges: {},
      rates: {},
      byRule: new Map(),
    }
    scope.instances++
    this.#byId.set(id, instance)
    if (!this.#totals.has(scope.app)) this.#totals.set(scope.app, noTotals())
    return instance
  }

  update(instance: Instance, status: DetectorMessage<'status'>, now: number): void {
    const { mode, stamp, counters, gauges } = status
    const { statusAt } = instance
    const growth: Amounts = {}
    const rates: Amounts = {}
    for (const [name, total] of Object.entries(counters)) {
      growth[name] = Math.max(0, total - (instance.counters[name] ?? 0))
      // Statuses that waited in a queue arrive together, but were not sent together.
      if (statusAt !== undefined) rates[name] = (growth[name] * 1000) / Math.max(now - statusAt, 750)
    }
    const byRule = new Map(status.byRule.map((row) => [row.rule, row]))
    const totals = this.#totals.get(instance.scope.app)
    if (totals && (statusAt !== undefined || instance.isNews)) {
      addTo(totals.counters, growth)
      for (const row of byRule.values())
        addGrowth(totals.byRule.of(row.rule), row, instance.byRule.get(row.rule))
    }
    Object.assign(instance, {
      mode,
      stamp,
      counters,
      gauges,
      rates,
      byRule,
      live: true,
      heardAt: now,
      statusAt: now,
    })
    if (status.leaving) this.#remove(instance)
  }

  /** Call once a second. `statusMs` is how often instances were asked to send their status. */
  sample(now: number, statusMs: number): void {
    const at = Date.now()
    const apps = new Set(this.#scopes.all().map(({ app }) => app))
    for (const [app, { history }] of this.#totals) {
      if (!apps.has(app)) this.#totals.delete(app)
      else if (history.push({ at, rates: {}, gauges: {} }) > HISTORY_SAMPLES) history.shift()
    }
    for (const instance of this.#byId.values()) {
      const overdueMs = now - instance.heardAt - (2 * statusMs + 2000)
      instance.live = overdueMs < 0
      if (overdueMs > FORGET_MS) this.#remove(instance)
      const sample = instance.live && this.#totals.get(instance.scope.app)?.history.at(-1)
      if (!sample) continue
      addTo(sample.rates, instance.rates)
      addTo(sample.gauges, instance.gauges)
    }
  }

  #remove(instance: Instance): void {
    this.#byId.delete(instance.id)
    instance.scope.instances--
    if (instance.rules) this.#scopes.dropRules(instance.scope, instance.rules)
  }
}

export function instanceView(instance: Instance, currentStamp: string): InstanceView {
  const { id, scope, about, live, mode, stamp, rules, counters, gauges } = instance
  return {
    id,
    app: scope.app,
    db: scope.db,
    keyPrefix: scope.keyPrefix,
    ...about,
    health: live ? 'live' : 'silent',
    mode,
    steered: stamp === currentStamp,
    rules: rules?.set.rules.map(plainRule) ?? [],
    counters: { ...counters },
    gauges: { ...gauges },
    byRule: Array.from(instance.byRule.values(), (row) => ({ ...row })),
  }
}

function noTotals(): Totals {
  return { counters: {}, byRule: new RuleTotals(MAX_RULES), history: [] }
}

function addGrowth(sums: RuleCounts, now: RuleCounts, before: RuleCounts | undefined): void {
  for (const name of RULE_COUNT_NAMES) sums[name] += Math.max(0, now[name] - (before?.[name] ?? 0))
}

function addTo(sums: Amounts, amounts: Amounts): void {
  for (const name in amounts) {
    if (name in sums || Object.keys(sums).length < MAX_NAMES)
      sums[name] = (sums[name] ?? 0) + (amounts[name] ?? 0)
  }
}
