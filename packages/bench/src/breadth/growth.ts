/** One call at one size. */
export interface Sample {
  ns?: number
  bytes: number
  /** The job does not grow with the size. */
  flat?: boolean | undefined
}

export interface Row {
  call: string
  /** By size, as far as it got. */
  samples: Sample[]
  failure?: string
}

/** Compiled code and the timers' own work move the heap by nearly this much between two collections. */
export const NOISE_BYTES = 500_000
/** Processor caches and the collector alone can make each item this much dearer in a larger input. */
const LEEWAY = 2.5

/** Says whether `costs` outgrow `sizes` from any size to the next, or grow past the usual size when they should not. */
function faultOf(sizes: number[], costs: number[], flat: boolean | undefined): string | undefined {
  const each = costs.map((cost, at) => cost / (sizes[at] as number))
  if (each.some((cost, at) => cost > LEEWAY * (each[at - 1] ?? cost))) return 'WORSE THAN LINEAR'
  return flat && Math.max(...costs.slice(1)) > 2 * LEEWAY * (costs[1] as number) ? 'NOT CONSTANT' : undefined
}

/** How a row grows faster than its job, or ''. `sizes` are the least, a usual one, ten times that, and the most. */
export function faultsOf(sizes: number[], { samples }: Row): string {
  const costs = {
    time: samples.flatMap(({ ns }) => ns ?? []),
    memory: samples.map(({ bytes }) => Math.max(bytes, NOISE_BYTES)),
  }
  return Object.entries(costs)
    .flatMap(([what, each]) => {
      const fault = faultOf(sizes, each, samples[0]?.flat)
      return fault ? `${what} ${fault}` : []
    })
    .join(', ')
}
