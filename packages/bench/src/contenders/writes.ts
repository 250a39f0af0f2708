import { createHotCache } from 'hotkeep'
import { Redis } from 'ioredis'
import type { Workload } from '../harness/suite.js'
import { makeLocal } from './local.js'

export interface WriteParams {
  url: string
  work: 'set' | 'pipeline' | 'script'
  /** Keeps another key held meanwhile, so that a reply which may grant a lock waits for the fence. */
  holding?: boolean
}

const KEYS = 1000
const PIPELINE = Array.from({ length: 10 }, (_, offset) => offset)
const SCRIPT = "redis.call('set', KEYS[1], ARGV[1]) return ARGV[1]"

const keyAt = (index: number) => `written:${index % KEYS}`

async function writing(redis: Redis, { work }: WriteParams): Promise<Workload> {
  switch (work) {
    case 'set':
      return { operation: (index) => redis.set(keyAt(index), index), expected: () => 'OK' }
    case 'pipeline':
      return {
        operation: (index) =>
          PIPELINE.reduce(
            (pipeline, offset) => pipeline.set(keyAt(index + offset), index),
            redis.pipeline(),
          ).exec(),
        expected: () => PIPELINE.map(() => [null, 'OK']),
      }
    case 'script': {
      const sha = String(await redis.script('LOAD', SCRIPT))
      return { operation: (index) => redis.evalsha(sha, 1, keyAt(index), index), expected: String }
    }
  }
}

/** No rule matches the keys that are written. */
export async function hotkeep(params: WriteParams): Promise<Workload> {
  const cache = createHotCache(new Redis(params.url), { rules: [{ match: 'held:*' }] })
  await cache.ready()
  const workload = await writing(cache.client, params)
  if (!params.holding) return workload
  return { ...workload, beforeRound: () => makeLocal(cache, () => cache.client.get('held:1')) }
}

export function ioredis(params: WriteParams): Promise<Workload> {
  return writing(new Redis(params.url), params)
}

export function ioredisAutoPipelined(params: WriteParams): Promise<Workload> {
  return writing(new Redis(params.url, { enableAutoPipelining: true }), params)
}
