import { figure } from '../harness/report.js'
import type { Cell } from '../harness/suite.js'

/** One call at one size. */
export interface Sample {
  ns: number
  bytes: number
  /** The job does not grow with the size. */
  flat?: boolean | undefined
}

/** Processor caches and the collector alone can make each item this much dearer in a larger input. */
const LEEWAY = 2.5
/** Less memory than this is mostly the measuring's own. */
const LEAST_BYTES = 1000

/** Says whether `costs` outgrow `sizes` from any size to the next, or grow past the usual size when they should not. */
function faultOf(sizes: number[], costs: number[], flat: boolean | undefined): string | undefined {
  const each = costs.map((cost, at) => cost / (sizes[at] as number))
  if (each.some((cost, at) => cost > LEEWAY * (each[at - 1] ?? cost))) return 'WORSE THAN LINEAR'
  return flat && Math.max(...costs.slice(1)) > 2 * LEEWAY * (costs[1] as number) ? 'NOT CONSTANT' : undefined
}

/** `sizes` are the least, a usual one, ten times that, and the most. */
export function growthRow(call: string, sizes: number[], samples: Sample[]): Record<string, Cell> {
  const [least, usual, tenfold] = samples as [Sample, Sample, Sample]
  const bytes = samples.map((sample) => Math.max(sample.bytes, LEAST_BYTES))
  const faults = {
    time: faultOf(
      sizes,
      samples.map(({ ns }) => ns),
      least.flat,
    ),
    memory: faultOf(sizes, bytes, least.flat),
  }
  return {
    call,
    ...Object.fromEntries(samples.map(({ ns }, at) => [`at ${figure(sizes[at] as number)}`, { ns }])),
    'time x': tenfold.ns / usual.ns,
    memory: { bytes: usual.bytes },
    'memory x': (bytes[2] as number) / (bytes[1] as number),
    fault: Object.entries(faults)
      .flatMap(([what, fault]) => (fault ? `${what} ${fault}` : []))
      .join(', '),
  }
}
