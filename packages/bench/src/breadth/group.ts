import type { Call } from './call.js'
import type { Fixture, Setting } from './fixture.js'

/** Calls that are timed as one input grows. */
export interface Group {
  /** What the sizes count. */
  input: string
  /** The least, a usual one, ten times that, and the most. */
  sizes: [number, number, number, number]
  settings: Setting[]
  /** By name, and run in this order. After a call fails, the rest get a new set-up, so none may count on another. */
  setUp(fixture: Fixture, size: number): Promise<Record<string, Call>>
}
