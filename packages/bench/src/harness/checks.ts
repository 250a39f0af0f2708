import { deepStrictEqual } from 'node:assert'
import { isDeepStrictEqual } from 'node:util'

const LEAST_HIT_RATIO = 0.9

/** Throws unless the two are equal, prototypes apart. */
export function check(result: unknown, expected: unknown): void {
  if (!isDeepStrictEqual(result, expected))
    deepStrictEqual(structuredClone(result), structuredClone(expected))
}

/** Throws if reads that were timed as hot went to Redis. */
export function checkLocal(hits: number, reads: number): void {
  if (hits < reads * LEAST_HIT_RATIO) throw new Error(`Only ${hits} of ${reads} reads were local`)
}
