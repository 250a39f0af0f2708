import type { RedisServer, RedisServerOptions } from '@hotkeep/testkit'

/** The default export of each file in `src/suites/`. The file's name is the suite's. */
export interface Suite {
  /** One line, for `--list`. */
  description: string
  run(bench: Bench): Promise<void>
}

export interface Bench {
  /** A `--quick` run only proves that the suite works, and should use tiny sizes. */
  readonly quick: boolean
  /** `full`, or `quick` in a quick run. */
  size<T>(full: T, quick: T): T
  /** Whether `--only` lets this name through. `compare` asks by itself; ask before a costly measure. */
  wants(name: string): boolean
  /** A new server, stopped when the suite ends. */
  redis(options?: RedisServerOptions): Promise<RedisServer>
  /** Runs `cleanUp` when the suite ends, last registered first. */
  defer(cleanUp: () => unknown): void
  /** Runs `work`, and then ends what it started, so that one part's servers take no CPU from the next. */
  scope(work: () => Promise<void>): Promise<void>
  /** Times the contenders against each other and prints the result. */
  compare<Params>(comparison: Comparison<Params>): Promise<void>
  /** Prints a figure that the suite took by itself. */
  measure(measure: Measure): void
  /** Prints many such figures at once. */
  table(table: Table): void
}

export interface Table {
  name: string
  /** Cells by heading. A heading names the unit, unless the cell is a quantity. */
  rows: Record<string, Cell>[]
}

/** A quantity is printed in whichever multiple of its unit suits it. */
export type Cell = string | number | { ns: number } | { bytes: number }

export interface Measure {
  name: string
  value: number
  unit: string
  /** In the same unit. */
  target?: { atLeast: number } | { atMost: number }
}

/** Sets one contender up, in a process of its own. */
export type Contender<Params> = (params: Params) => Workload | Promise<Workload>

export interface Comparison<Params> {
  name: string
  /** The URL of the module that exports each contender under its function's name. */
  module: string | URL
  /** By label. The first is the one that the others are compared with. */
  contenders: Record<string, Contender<Params>>
  /** Sent to each contender by structured clone. */
  params: Params
  /** Loops that each await one operation after another. Default 1. */
  callers?: number
  /** `mean`, the default, is elapsed time over operations. A percentile times each operation apart. */
  statistic?: Statistic
  /** By label: how many times as fast as that contender the first should be. "Within 2x" is 0.5. */
  targets?: Record<string, number>
  /** Milliseconds. Default 300. */
  roundTime?: number
}

export type Statistic = 'mean' | 'p50' | 'p99'

export interface Workload {
  /** The timed work, which is awaited. `index` counts up from 0 and never repeats. */
  operation(index: number): unknown
  /**
   * What the operation must give; prototypes are ignored. Every result of the warm-up is checked, and
   * afterwards the last of each batch, so that checking stays out of the time.
   */
  expected(index: number): unknown
  /** Untimed, before each round. */
  beforeRound?(): unknown
  /** Untimed, before each operation. Only with a percentile, since a mean has no gaps to put it in. */
  beforeOperation?(index: number): unknown
  /** For hot reads: a running count of local hits. A round fails if over a tenth of its reads missed. */
  localHits?(): number
}
