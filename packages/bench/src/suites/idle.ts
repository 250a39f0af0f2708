import { bareClient, instance } from '../contenders/idle.js'
import { startDetectorProcess } from '../fleet/rig.js'
import { startRemote } from '../harness/remote.js'
import { verdict } from '../harness/report.js'
import { spreadOf } from '../harness/statistics.js'
import type { Bench, Suite, Table } from '../harness/suite.js'
import { startTarget, type Target } from '../harness/topologies.js'

const MODULE = new URL('../contenders/idle.js', import.meta.url)
const MAX_CPU_PERCENT = 0.5
const MAX_BLOCK_MS = 5
const BUSY_READS_PER_SECOND = 100_000

interface Site {
  target: Target
  detectors: number
}

async function startSite(bench: Bench, topology: Target['topology'], detectors: number): Promise<Site> {
  const target = await startTarget(bench, topology)
  if (detectors > 0) await startDetectorProcess(target.url, bench.defer)
  return { target, detectors }
}

const describe = ({ target, detectors }: Site) => ({
  Redis: target.topology,
  detector: detectors ? 'yes' : 'no',
})

/** The processes are measured side by side: each is all but idle, and is charged only its own CPU time. */
async function cpu(bench: Bench, sites: Site[]): Promise<Table> {
  const [periods, periodMs] = bench.size([5, 4000], [2, 100])
  const subjects = []
  for (const site of sites) {
    for (const copies of [...(site.detectors ? [] : ['no SDK' as const]), 0, bench.size(10_000, 100)]) {
      const remote = await (copies === 'no SDK'
        ? startRemote(MODULE, bareClient, site.target)
        : startRemote(MODULE, instance, { ...site, copies, window: '1m' }))
      bench.defer(remote.kill)
      subjects.push({
        site,
        copies,
        kill: remote.kill,
        shares: () => remote.call('cpuShares', periods, periodMs),
      })
    }
  }
  const rows = await Promise.all(
    subjects.map(async ({ site, copies, shares }) => {
      const { median, min, max } = spreadOf((await shares()).map((share) => 100 * share))
      const target = copies === 'no SDK' ? '' : verdict(median < MAX_CPU_PERCENT)
      return {
        ...describe(site),
        copies,
        median,
        lowest: min,
        highest: max,
        [`under ${MAX_CPU_PERCENT}`]: target,
      }
    }),
  )
  await Promise.all(subjects.map(({ kill }) => kill()))
  return { name: `CPU of an idle process, in % of a core, over ${periods} periods of ${periodMs} ms`, rows }
}

async function blocks(bench: Bench, sites: Site[]): Promise<Table> {
  const [periods, periodMs] = bench.size([3, 2000], [1, 150])
  const rows: Table['rows'] = []
  for (const site of sites) {
    for (const copies of bench.size([10_000, 100_000], [100])) {
      const { call, kill } = await startRemote(MODULE, instance, { ...site, copies, window: '20s' })
      bench.defer(kill)
      for (const reads of [0, bench.size(BUSY_READS_PER_SECOND, 1000)]) {
        const longest: number[] = []
        while (longest.length < periods) longest.push(await call('longestBlock', periodMs, reads))
        const { median, min, max } = spreadOf(longest)
        rows.push({
          ...describe(site),
          'hot keys': copies,
          'reads a second': reads,
          median,
          lowest: min,
          highest: max,
          [`at most ${MAX_BLOCK_MS}`]: verdict(median <= MAX_BLOCK_MS),
        })
      }
      await kill()
    }
  }
  return {
    name: `Longest block of the event loop, in ms, in each of ${periods} periods of ${periodMs} ms`,
    rows,
  }
}

export default {
  description: 'the CPU of an idle SDK, and the longest block of the event loop by its periodic work',
  async run(bench) {
    if (!bench.wants('CPU') && !bench.wants('block')) return
    const sites: Site[] = []
    for (const topology of ['standalone', 'Cluster'] as const) {
      for (const detectors of [0, 1]) sites.push(await startSite(bench, topology, detectors))
    }
    if (bench.wants('CPU')) bench.table(await cpu(bench, sites))
    if (bench.wants('block')) bench.table(await blocks(bench, sites))
  },
} satisfies Suite
