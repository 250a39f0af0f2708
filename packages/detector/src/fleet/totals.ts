import { MAX_RULES, RULE_COUNT_NAMES, type RuleCounts, RuleTotals } from 'hotkeep/protocol'
import type { AppTotals, TotalsSample } from '../base/views.js'

const HISTORY_SAMPLES = 300
/** Different names among one app's counters, and among its gauges. */
const MAX_NAMES = 128

export type Amounts = Record<string, number>

/** Each app's running totals, added up from what its instances' grew by, and their rates of late. */
export class Totals {
  readonly #byApp = new Map<string, { counters: Amounts; byRule: RuleTotals; history: TotalsSample[] }>()

  /** A copy. */
  of(app: string): AppTotals {
    const { counters, byRule, history = [] } = this.#byApp.get(app) ?? {}
    return {
      counters: { ...counters },
      byRule: byRule?.list() ?? [],
      history: history.map(({ at, rates, gauges }) => ({ at, rates: { ...rates }, gauges: { ...gauges } })),
    }
  }

  open(app: string): void {
    if (!this.#byApp.has(app))
      this.#byApp.set(app, { counters: {}, byRule: new RuleTotals(MAX_RULES), history: [] })
  }

  /** `byRule` is one instance's running totals, and `before` is what they were at its last status. */
  grow(
    app: string,
    growth: Amounts,
    byRule: Iterable<RuleCounts>,
    before: ReadonlyMap<string, RuleCounts>,
  ): void {
    const totals = this.#byApp.get(app)
    if (!totals) return
    addTo(totals.counters, growth)
    for (const row of byRule) {
      const [sums, last] = [totals.byRule.of(row.rule), before.get(row.rule)]
      for (const name of RULE_COUNT_NAMES) sums[name] += Math.max(0, row[name] - (last?.[name] ?? 0))
    }
  }

  /** Begins a sample for each of `apps`, and forgets all others. */
  beginSample(apps: ReadonlySet<string>, at: number): void {
    for (const [app, { history }] of this.#byApp) {
      if (!apps.has(app)) this.#byApp.delete(app)
      else if (history.push({ at, rates: {}, gauges: {} }) > HISTORY_SAMPLES) history.shift()
    }
  }

  addToSample(app: string, { rates, gauges }: Omit<TotalsSample, 'at'>): void {
    const sample = this.#byApp.get(app)?.history.at(-1)
    if (!sample) return
    addTo(sample.rates, rates)
    addTo(sample.gauges, gauges)
  }
}

function addTo(sums: Amounts, amounts: Amounts): void {
  for (const name in amounts) {
    if (name in sums || Object.keys(sums).length < MAX_NAMES)
      sums[name] = (sums[name] ?? 0) + (amounts[name] ?? 0)
  }
}
