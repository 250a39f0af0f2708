import { check, Stopwatch } from '../harness/stopwatch.js'
import type { Target } from '../harness/topologies.js'
import { allocatedBytes, keptBytes } from '../harness/usage.js'
import { Fixture, type Setting } from './fixture.js'
import type { Call } from './group.js'
import { GROUPS } from './groups.js'
import type { Sample } from './growth.js'

/** A call that is slower than this, with its preparation, is timed just once. */
const SLOW_MS = 30
const ROUNDS = 3
/** Above any index that a stopwatch reaches. */
const SPARE_INDEXES = 500_000_000

/** Makes `count` calls in a row, and gives what one took. */
async function single(call: Call, first: number, count: number): Promise<{ ns: number; bytes: number }> {
  await call.beforeOperation?.(first)
  let result: unknown
  let ms = 0
  const bytes = await allocatedBytes(async () => {
    const began = performance.now()
    for (let index = first; index < first + count; index++) result = await call.operation(index)
    ms = performance.now() - began
  })
  check(result, call.expected(first + count - 1))
  return { ns: (ms * 1e6) / count, bytes: call.residentBytes?.() ?? bytes / count }
}

async function sample(call: Call, roundMs: number): Promise<Sample> {
  await call.beforeRound?.()
  const began = performance.now()
  const first = await single(call, SPARE_INDEXES, 1)
  if (call.once || call.residentBytes) return first
  if (performance.now() - began > SLOW_MS && first.ns > roundMs * 1e6)
    return single(call, SPARE_INDEXES + 1, 1)
  const stopwatch = new Stopwatch(call, 1, call.beforeOperation ? 'p50' : 'mean')
  await stopwatch.warmUp(roundMs)
  const times: number[] = []
  while (times.length < ROUNDS) times.push(await stopwatch.round(roundMs))
  // The rounds are short, and noise only adds time.
  const ns = Math.min(...times)
  const count = call.beforeOperation ? 1 : Math.ceil((roundMs * 1e6) / 2 / ns)
  return { ns, bytes: (await single(call, SPARE_INDEXES + 1, count)).bytes }
}

export interface SamplerParams {
  group: keyof typeof GROUPS
  setting: Setting
  target: Target
  roundMs: number
}

export function sampler({ group, setting, target, roundMs }: SamplerParams) {
  return {
    /** Every call of the group at one size, and the process's memory once they are set up. */
    async sampleAll(size: number, isWarmUp = false) {
      const fixture = new Fixture(target, setting)
      try {
        await fixture.flush()
        const calls = await GROUPS[group].setUp(fixture, size)
        const kept = await keptBytes()
        const samples: Record<string, Sample> = {}
        for (const [name, call] of Object.entries(calls)) {
          if (isWarmUp && call.residentBytes) continue
          const taken = await sample(call, roundMs).catch((cause) => {
            throw new Error(`${name}, at size ${size}: ${cause}`, { cause })
          })
          samples[name] = { ...taken, flat: call.flat }
        }
        return { samples, kept }
      } finally {
        await fixture.close()
      }
    },
  }
}
