import { writeFileSync } from 'node:fs'
import type { Standing } from './compare.js'
import type { Measure, Statistic, Table } from './suite.js'
import { userPath } from './user-path.js'

export const RESULTS_VERSION = 1

export type Result =
  | { kind: 'comparison'; name: string; statistic: Statistic; standings: Standing[] }
  | ({ kind: 'measure' } & Measure)
  | ({ kind: 'table' } & Table)
  | { kind: 'failure'; name: string }

/** What `--json` writes. */
export interface Results {
  version: typeof RESULTS_VERSION
  /** The hardware, then the versions, as the run printed them. */
  heading: string[]
  /** If so, the figures mean nothing. */
  quick: boolean
  results: (Result & { suite: string })[]
}

/** Written at once, so that a bad path shows before the run, and after each result, so that Ctrl-C loses none. */
export class ResultsFile {
  readonly #path: string
  readonly #content: Results

  constructor(path: string, heading: string, quick: boolean) {
    this.#path = userPath(path)
    this.#content = { version: RESULTS_VERSION, heading: heading.split('\n'), quick, results: [] }
    this.#write()
  }

  add(suite: string, result: Result): void {
    this.#content.results.push({ suite, ...result })
    this.#write()
  }

  #write(): void {
    writeFileSync(this.#path, `${JSON.stringify(this.#content, null, 2)}\n`)
  }
}
