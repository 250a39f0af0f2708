import { keptBytes } from '../harness/usage.js'
import type { Call } from './call.js'
import { Fixture, type Site } from './fixture.js'
import { GROUPS } from './groups.js'
import { sample } from './sample.js'

export interface SamplerParams extends Site {
  group: keyof typeof GROUPS
  /** For each call at each size. */
  budgetMs: number
}

/** A group's side of the suite, in a process of its own. */
export function sampler({ group, budgetMs, ...site }: SamplerParams) {
  let fixture: Fixture | undefined
  let calls: Record<string, Call> = {}
  return {
    /** Gives the calls' names, and the memory that setting them up has taken. */
    async setUp(size: number) {
      const before = await keptBytes()
      fixture = new Fixture(site)
      await fixture.flush()
      calls = await GROUPS[group].setUp(fixture, size)
      return { names: Object.keys(calls), bytes: (await keptBytes()) - before }
    },
    sample: (name: string) => sample(calls[name] as Call, budgetMs),
    async tearDown() {
      await fixture?.close()
      fixture = undefined
      calls = {}
    },
  }
}

export type Sampler = ReturnType<typeof sampler>
