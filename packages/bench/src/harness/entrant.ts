import { Stopwatch } from './stopwatch.js'
import type { Contender, Statistic } from './suite.js'

export interface Assignment {
  module: string
  name: string
  params: unknown
  callers: number
  statistic: Statistic
}

/** A contender's side of a comparison, in its own process. */
export async function entrant({ module, name, params, callers, statistic }: Assignment) {
  const contender: Contender<unknown> | undefined = (await import(module))[name]
  if (!contender) throw new Error(`${module} does not export a function named "${name}"`)
  const stopwatch = new Stopwatch(await contender(params), callers, statistic)
  return { warmUp: (ms: number) => stopwatch.warmUp(ms), round: (ms: number) => stopwatch.round(ms) }
}
