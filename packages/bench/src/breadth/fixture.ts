import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { until } from '@hotkeep/testkit'
import { createHotCache, type HotCache, type HotCacheOptions, type Rule } from 'hotkeep'
import { Cluster, type Redis } from 'ioredis'
import { inThousands } from '../contenders/local.js'
import { connectTo, type Target } from '../harness/topologies.js'
import type { Call } from './group.js'

export const SETTINGS = {
  standalone: { topology: 'standalone', options: {} },
  Cluster: { topology: 'Cluster', options: {} },
  // In broadcast mode a copy ends at `maxStale`, and the largest set takes longer than the default to fill.
  broadcast: { topology: 'standalone', options: { invalidation: 'broadcast', maxStale: '1m' } },
  observe: { topology: 'standalone', options: { mode: 'observe' } },
} satisfies Record<string, { topology: Target['topology']; options: HotCacheOptions }>

export type Setting = keyof typeof SETTINGS
export type AnyCache = HotCache<Redis | Cluster>

/** Keys under `hot:` are hot from their first read and stay so for the whole run. No other key ever is. */
const RULES: Rule[] = [
  { match: 'hot:*', threshold: 1, window: '1m' },
  { match: '*', threshold: 1e9 },
]

/** What a group of calls is set up with, for one size. */
export class Fixture {
  readonly target: Target
  readonly redis: Redis | Cluster
  readonly options: HotCacheOptions
  readonly #cleanUps: (() => unknown)[] = []

  constructor(target: Target, setting: Setting) {
    this.target = target
    this.redis = connectTo(target)
    this.options = {
      rules: RULES,
      local: { maxEntries: 1_000_000, maxBytes: 1 << 30, maxValueBytes: 64 << 20 },
      ...SETTINGS[setting].options,
    }
  }

  /** Empties the suite's own servers, so that no size sees the keys of another. */
  async flush(): Promise<void> {
    await this.redis.ping()
    const nodes = this.redis instanceof Cluster ? this.redis.nodes('master') : [this.redis]
    await Promise.all(nodes.map((node) => node.flushall()))
  }

  async open(options: HotCacheOptions = {}): Promise<AnyCache> {
    const cache = createHotCache(this.redis, { ...this.options, ...options })
    this.defer(() => cache.close())
    await cache.ready()
    return cache
  }

  /** Runs `call` for each of `count` indexes until all of them are local, and fails it if they do not stay so. */
  async held(cache: AnyCache, count: number, call: Call): Promise<Call> {
    const indexes = Array.from({ length: count }, (_, index) => index)
    const localHits = () => cache.stats().localHits / (call.hitsEach ?? 1)
    const isServing = this.options.mode !== 'observe'
    const allLocal = async () => {
      const before = localHits()
      await inThousands(indexes, call.operation)
      return !isServing || localHits() - before >= count
    }
    const beforeRound = () => until(allLocal, { timeout: 60_000, message: `${count} reads to be local` })
    await beforeRound()
    return isServing ? { ...call, beforeRound, localHits } : call
  }

  folder(): string {
    const path = mkdtempSync(join(tmpdir(), 'hotkeep-bench-'))
    this.defer(() => rmSync(path, { recursive: true, force: true }))
    return path
  }

  defer(cleanUp: () => unknown): void {
    this.#cleanUps.unshift(cleanUp)
  }

  async close(): Promise<void> {
    for (const cleanUp of this.#cleanUps) await cleanUp()
    this.redis.disconnect()
  }
}
