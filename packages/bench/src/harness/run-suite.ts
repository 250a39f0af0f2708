import { startRedis } from '@hotkeep/testkit'
import { compare } from './compare.js'
import { formatMeasure, formatStandings } from './report.js'
import type { Bench, Suite } from './suite.js'

export interface RunOptions {
  quick: boolean
  /** Text that a comparison's or measure's name must contain. */
  only: string
}

/** Runs a suite, printing as it goes, and ends whatever it started. */
export async function runSuite(suite: Suite, { quick, only }: RunOptions): Promise<void> {
  const cleanUps: (() => unknown)[] = []
  const bench: Bench = {
    quick,
    size: (full, small) => (quick ? small : full),
    wants: (name) => name.toLowerCase().includes(only.toLowerCase()),
    defer: (cleanUp) => void cleanUps.unshift(cleanUp),
    async redis(options) {
      const server = await startRedis(options)
      bench.defer(() => server.stop())
      return server
    },
    async compare(comparison) {
      const { name, statistic = 'mean' } = comparison
      if (!bench.wants(name)) return
      const title = `${name} (${statistic === 'mean' ? 'time per operation' : statistic})`
      console.log(`${formatStandings(title, await compare(comparison, quick))}\n`)
    },
    measure(measure) {
      if (bench.wants(measure.name)) console.log(formatMeasure(measure))
    },
  }
  try {
    await suite.run(bench)
  } finally {
    for (const cleanUp of cleanUps) await cleanUp()
  }
}
