import { SETTINGS } from '../breadth/fixture.js'
import { GROUPS } from '../breadth/groups.js'
import { growthRow, type Sample } from '../breadth/growth.js'
import { type SamplerParams, sampler } from '../breadth/sampler.js'
import { startRemote } from '../harness/remote.js'
import { figure } from '../harness/report.js'
import type { Bench, Suite } from '../harness/suite.js'
import { startTarget } from '../harness/topologies.js'

const SAMPLER = new URL('../breadth/sampler.js', import.meta.url)
const QUICK_SIZES = [1, 2, 20]

async function measureGroup(bench: Bench, name: string, params: SamplerParams): Promise<void> {
  const sizes = bench.size(GROUPS[params.group].sizes, QUICK_SIZES)
  const { call, kill } = await startRemote(SAMPLER, sampler, params)
  bench.defer(kill)
  // The first pass only warms the compiler up.
  if (!bench.quick) await call('sampleAll', sizes[1] as number, true)
  const passes: { samples: Record<string, Sample>; kept: number }[] = []
  for (const size of sizes) passes.push(await call('sampleAll', size))
  await kill()
  const rows = Object.keys(passes[0]?.samples ?? {}).map((call) =>
    growthRow(
      call,
      sizes,
      passes.map(({ samples }) => samples[call] as Sample),
    ),
  )
  const kept = passes.map(({ kept }, at) => [`at ${figure(sizes[at] as number)}`, { bytes: kept }])
  bench.table({
    name,
    rows: [...rows, { call: '(heap and buffers, once set up)', ...Object.fromEntries(kept) }],
  })
}

export default {
  description: 'how the time and memory of each call, command and route grow with its input',
  async run(bench) {
    console.log(
      '"time x" and "memory x" are the growth from the second size, a usual one, to ten times that.',
    )
    console.log(
      '"memory" is what one call allocates at the usual size; for a command, its resident memory at the end.\n',
    )
    const targets = {
      standalone: await startTarget(bench, 'standalone'),
      Cluster: await startTarget(bench, 'Cluster'),
    }
    for (const group of Object.keys(GROUPS) as (keyof typeof GROUPS)[]) {
      for (const setting of GROUPS[group].settings) {
        const name = `${GROUPS[group].input}, ${setting}`
        const params = {
          group,
          setting,
          target: targets[SETTINGS[setting].topology],
          roundMs: bench.size(10, 0.5),
        }
        if (bench.wants(name)) await measureGroup(bench, name, params)
      }
    }
  },
} satisfies Suite
