import { createHotCache } from 'hotkeep'
import type { Cluster } from 'ioredis'
import { MS, now } from '../history/events.js'
import { ClientWorkload } from './client-workload.js'
import { type CacheContext, type Context, repeat, type Workload } from './context.js'
import { EntryWorkload } from './entry-workload.js'
import { CLIENT_KEYS, ENTRY_WORKERS, MAX_LOADS, MAX_STALE_MS, ROWS } from './plan.js'

const PROBE_MS = 40
/** Well under the deadline after which `getOrLoad` does without Redis. */
const LAG_MS = 250

/** Reads and writes plain keys and entries through one cache. It works while every key is read locally. */
export function startCacheWorkload(shared: Context, invalidation: 'tracking' | 'broadcast'): Workload {
  const { plain, plan, recorder } = shared
  const cache = createHotCache(plain, {
    app: 'chaos',
    rules: [
      { match: 'stock:*', lag: '300ms' },
      { match: 'derived:*', lag: '300ms' },
      { match: 'hash:*' },
      { match: 'unheld:*', local: false },
      { match: '*', threshold: 3 },
    ],
    maxStale: `${MAX_STALE_MS}ms`,
    invalidation,
    loads: { maxConcurrent: MAX_LOADS },
  })
  const context: CacheContext = Object.assign(shared, { cache })
  cache.on('error', ({ message }) =>
    recorder.log({ type: 'error', process: recorder.process, at: now(), message }),
  )
  watchForLag(context)
  new ClientWorkload(context).start()
  const entries = plan.worker < ENTRY_WORKERS ? new EntryWorkload(context) : undefined
  entries?.start()
  const held = [...CLIENT_KEYS, ...(entries ? ROWS.filter((row) => !row.startsWith('derived:')) : [])]
  return {
    failingSince: (time) =>
      held
        .filter((key) => (recorder.lastLocal.get(key) ?? 0) < time)
        .map((key) => `read ${key} locally (${cache.explain(key).reason})`),
    beginLastWrite: async () => entries?.beginLastWrite(),
  }
}

/** Notes each time that a round of PINGs is late, whether Redis, the proxies or this process held it up. */
function watchForLag(context: Context): void {
  const { plain, recorder } = context
  let start = now()
  repeat(context, PROBE_MS, PROBE_MS, async () => {
    const nodes = plain.isCluster ? (plain as unknown as Cluster).nodes('master') : [plain]
    await Promise.allSettled(nodes.map((node) => node.ping()))
    const end = now()
    if (end - start > LAG_MS * MS) recorder.log({ type: 'lag', process: recorder.process, start, end })
    start = end
  })
}
