import { startRedis } from '@hotkeep/testkit'
import { compare } from './compare.js'
import { formatMeasure, formatStandings, formatTable } from './report.js'
import type { Result } from './results.js'
import type { Bench, Suite } from './suite.js'

export interface RunOptions {
  quick: boolean
  /** Text that a comparison's or measure's name must contain. */
  only: string
}

/** Runs a suite, printing and passing on each result as it goes, and ends whatever it started. */
export async function runSuite(
  suite: Suite,
  { quick, only }: RunOptions,
  keep: (result: Result) => void,
): Promise<void> {
  const cleanUps: (() => unknown)[] = []
  const bench: Bench = {
    quick,
    size: (full, small) => (quick ? small : full),
    wants: (name) => name.toLowerCase().includes(only.toLowerCase()),
    defer: (cleanUp) => void cleanUps.unshift(cleanUp),
    async scope(work) {
      const outer = cleanUps.length
      try {
        await work()
      } finally {
        while (cleanUps.length > outer) await cleanUps.shift()?.()
      }
    },
    async redis(options) {
      const server = await startRedis(options)
      bench.defer(() => server.stop())
      return server
    },
    async compare(comparison) {
      const { name, statistic = 'mean' } = comparison
      if (!bench.wants(name)) return
      const title = `${name} (${statistic === 'mean' ? 'time per operation' : statistic})`
      const standings = await compare(comparison, quick)
      console.log(`${formatStandings(title, standings)}\n`)
      keep({ kind: 'comparison', name, statistic, standings })
    },
    measure(measure) {
      if (!bench.wants(measure.name)) return
      console.log(formatMeasure(measure))
      keep({ kind: 'measure', ...measure })
    },
    table(table) {
      console.log(`${formatTable(table)}\n`)
      keep({ kind: 'table', ...table })
    },
  }
  await bench.scope(() => suite.run(bench))
}
