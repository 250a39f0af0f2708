import type { Workload } from '../harness/suite.js'

export interface Call extends Workload {
  /** The job does not grow with the input, so neither should the call. */
  flat?: boolean
  /** It is made just once: it cannot be repeated, or starts a process. */
  once?: boolean
  /** Local hits that one operation makes. Default 1. */
  hitsEach?: number
  /** For a call that runs in a process of its own: that process's memory as it ends. */
  residentBytes?(): number
}

/** For hot reads whose memory is taken: the collections can stall the heartbeats, which would suspend the copies. */
export const THROUGH_STALLS = { maxStale: '1m' } as const

export const TTL = { ttl: '10m' } as const

/** A call that always gives `result`. */
export function giving(result: unknown, operation: Call['operation']): Call {
  return { operation, expected: () => result }
}

export const flat = (call: Call): Call => ({ ...call, flat: true })

export function listOf<Item>(length: number, itemAt: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => itemAt(index))
}

/** A batch loader, whose value for each key is the key. */
export function loadAll<Key>(keys: Key[]): Map<Key, Key> {
  return new Map(keys.map((key) => [key, key]))
}

export function noLoad(): never {
  throw new Error('An entry that was stored had to be loaded')
}
