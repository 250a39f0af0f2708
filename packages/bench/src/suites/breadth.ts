import { startSourceDatabase } from '../breadth/cdc.js'
import { SETTINGS, type Setting, type Site } from '../breadth/fixture.js'
import { GROUPS } from '../breadth/groups.js'
import { NOISE_BYTES } from '../breadth/growth.js'
import { type SamplerParams, sampler } from '../breadth/sampler.js'
import { SET_UP, survey } from '../breadth/survey.js'
import { type Findings, growthTable, summaryTables } from '../breadth/tables.js'
import { startRemote } from '../harness/remote.js'
import type { Bench, Suite } from '../harness/suite.js'
import { startTarget, type Target } from '../harness/topologies.js'

const SAMPLER = new URL('../breadth/sampler.js', import.meta.url)
const QUICK_SIZES = [1, 2, 20]
const LIMITS = { setUp: 90_000, call: 40_000 }
const LEGEND = `"time x" is the growth from the second size, a usual one, to ten times that.
"kept" is what a call leaves after a full collection, its result included, and is blank under ${NOISE_BYTES / 1000} kB.
For a command it is the resident memory at its end.
`

/** Starts each Redis when a setting first needs it. */
function sitesOf(bench: Bench): (setting: Setting) => Promise<Site> {
  const targets: Partial<Record<Target['topology'], Target>> = {}
  return async (setting) => {
    const { topology = 'standalone', database } = SETTINGS[setting]
    targets[topology] ??= await startTarget(bench, topology)
    return {
      setting,
      target: targets[topology],
      source: database && (await startSourceDatabase(bench, database)),
    }
  }
}

export default {
  description: 'how the time and memory of each call, command and route grow with its input',
  async run(bench) {
    console.log(LEGEND)
    const siteFor = sitesOf(bench)
    const findings: Findings[] = []
    for (const group of Object.keys(GROUPS) as SamplerParams['group'][]) {
      for (const setting of GROUPS[group].settings) {
        const name = `${GROUPS[group].input}, ${setting}`
        if (!bench.wants(name)) continue
        const began = performance.now()
        const sizes = bench.size(GROUPS[group].sizes, QUICK_SIZES)
        const rows = await siteFor(setting)
          .then((site) => {
            const params = { ...site, group, budgetMs: bench.size(30, 1) }
            return survey(() => startRemote(SAMPLER, sampler, params), sizes, LIMITS)
          })
          .catch((error) => [{ call: SET_UP, samples: [], failure: String(error) }])
        findings.push({ name, sizes, rows })
        const seconds = Math.round((performance.now() - began) / 1000)
        bench.table(growthTable({ name, sizes, rows }))
        console.log(`That took ${seconds} s.\n`)
      }
    }
    for (const table of summaryTables(findings)) bench.table(table)
    if (findings.some(({ rows }) => rows.some(({ failure }) => failure))) throw new Error('Some rows failed')
  },
} satisfies Suite
