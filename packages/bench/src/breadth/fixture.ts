import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { until } from '@hotkeep/testkit'
import { createHotCache, type HotCache, type HotCacheOptions, type Rule } from 'hotkeep'
import { Cluster, type Redis } from 'ioredis'
import type { DatabaseName } from '../cdc/databases.js'
import { connectTo, type Target } from '../harness/topologies.js'
import { type Call, listOf } from './call.js'

export type Setting = 'standalone' | 'Cluster' | 'broadcast' | 'observe' | DatabaseName

/** Redis is standalone, and the options are the defaults, unless a setting says otherwise. */
export const SETTINGS: Record<
  Setting,
  { topology?: Target['topology']; options?: HotCacheOptions; database?: DatabaseName }
> = {
  standalone: {},
  Cluster: { topology: 'Cluster' },
  // In broadcast mode a copy ends at `maxStale`, and the largest set takes longer than the default to fill.
  broadcast: { options: { invalidation: 'broadcast', maxStale: '1m' } },
  observe: { options: { mode: 'observe' } },
  MariaDB: { database: 'MariaDB' },
  PostgreSQL: { database: 'PostgreSQL' },
}

/** A setting, and the servers that were started for it. */
export interface Site {
  setting: Setting
  target: Target
  /** The database's URL. */
  source: string | undefined
}

export type AnyCache = HotCache<Redis | Cluster>

/** Keys under `hot:` are hot from their first read and stay so for the whole run. No other key ever is. */
const RULES: Rule[] = [
  { match: 'hot:*', threshold: 1, window: '1m' },
  { match: '*', threshold: 1e9 },
]

/** The SDK has at most 512 fills in flight, and a read beyond them fills nothing. */
const FILLS_AT_ONCE = 500

/** What a group of calls is set up with, for one size. */
export class Fixture {
  readonly target: Target
  readonly source: string | undefined
  readonly redis: Redis | Cluster
  readonly options: HotCacheOptions
  readonly #cleanUps: (() => unknown)[] = []

  constructor({ setting, target, source }: Site) {
    this.source = source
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

  /** `call` as a hot read: its first `count` indexes are made local before it is timed, and must stay so. */
  held(cache: AnyCache, count: number, call: Call): Call {
    if (this.options.mode === 'observe') return call
    const localHits = () => cache.stats().localHits / (call.hitsEach ?? 1)
    async function beforeRound(): Promise<void> {
      for (let first = 0; first < count; first += FILLS_AT_ONCE) {
        const length = Math.min(FILLS_AT_ONCE, count - first)
        const areLocal = async () => {
          const before = localHits()
          await Promise.all(listOf(length, (offset) => call.operation(first + offset)))
          return localHits() - before >= length
        }
        await until(areLocal, { message: 'hot reads to be local' })
      }
    }
    return { ...call, beforeRound, localHits }
  }

  folder(): string {
    const path = mkdtempSync(join(tmpdir(), 'hotkeep-bench-'))
    this.defer(() => rmSync(path, { recursive: true, force: true }))
    return path
  }

  /** Saves a temporary file, and gives its path. */
  file(name: string, lines: string[]): string {
    const path = join(this.folder(), name)
    writeFileSync(path, `${lines.join('\n')}\n`)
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
