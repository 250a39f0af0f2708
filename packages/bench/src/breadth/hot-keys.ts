import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics'
import { registerMetrics as toOpenTelemetry } from 'hotkeep/opentelemetry'
import { withLock } from 'hotkeep/patterns'
import { registerMetrics as toPrometheus } from 'hotkeep/prometheus'
import { Registry } from 'prom-client'
import { inThousands } from '../contenders/local.js'
import { type Call, flat, giving, listOf, loadAll, noLoad, TTL } from './call.js'
import type { AnyCache } from './fixture.js'
import type { Group } from './group.js'

class OnDemandReader extends MetricReader {
  protected async onShutdown() {}
  protected async onForceFlush() {}
}

/** Each exporter's scrape of one cache. */
export function scrapes(cache: AnyCache): Record<string, Call> {
  const [registry, reader] = [new Registry(), new OnDemandReader()]
  toPrometheus(cache, registry)
  toOpenTelemetry(cache, new MeterProvider({ readers: [reader] }))
  return {
    'a Prometheus scrape': giving(true, async () => (await registry.metrics()).includes('hotkeep_sdk_')),
    'an OpenTelemetry collection': giving(
      1,
      async () => (await reader.collect()).resourceMetrics.scopeMetrics.length,
    ),
  }
}

/** Half of the keys are strings and half are entries. Keys are built anew for each call, as an app builds them. */
export const hotKeys: Group = {
  input: 'hot keys',
  sizes: [1, 1000, 10_000, 100_000],
  settings: ['standalone', 'Cluster', 'broadcast', 'observe'],
  async setUp(fixture, count) {
    const cache = await fixture.open()
    const { client } = cache
    const keyAt = (index: number) => `hot:product:${index % count}`
    const half = Math.ceil(count / 2)
    const [stringAt, entryAt] = [(index: number) => keyAt(2 * index), (index: number) => keyAt(2 * index + 1)]
    await inThousands(listOf(half, stringAt), (key) => fixture.redis.set(key, key))
    await cache.warm(listOf(half, entryAt), loadAll, { ...TTL, batchSize: 1000 })
    const hot = (at: typeof keyAt, read: (key: string) => unknown) =>
      fixture.held(cache, half, { operation: (index) => read(at(index)), expected: at })
    const hotGet = hot(stringAt, (key) => client.get(key))
    const hotEntry = hot(entryAt, (key) => cache.getOrLoad(key, noLoad, TTL))
    // Every other call is timed beside the copies, too. Observe mode has none, and needs only the counts.
    for (let index = 0; index < count; index++) cache.record(keyAt(index))
    await hotGet.beforeRound?.()
    await hotEntry.beforeRound?.()
    const [family, wrapped] = [cache.family('retired'), cache.wrap(keyAt, { ...TTL, key: keyAt })]
    const listener = () => {}
    const constant = {
      'client.get, hot': hotGet,
      'getOrLoad, hot': hotEntry,
      'client.get, cold': giving(null, (index) => client.get(`absent:${index}`)),
      'client.set': giving('OK', (index) => client.set(`written:${index % 100}`, index)),
      'record, hot': giving(true, (index) => cache.record(keyAt(index))),
      'record, cold': giving(false, (index) => cache.record(`ip:${index}`)),
      isHot: giving(true, (index) => cache.isHot(keyAt(index))),
      explain: giving(true, (index) => cache.explain(keyAt(index)).hot),
      entryKey: giving(true, (index) => cache.entryKey(keyAt(index)).startsWith('hk:')),
      'family.key': giving(true, (index) => family.key(index).includes(`${index}`)),
      'wrap: key': { operation: (index: number) => wrapped.key(index), expected: keyAt },
      stats: giving(count, () => cache.stats().hotKeys),
      ...scrapes(cache),
      'on, once and off': giving(
        true,
        () =>
          cache.on('hot', listener).off('hot', listener).once('hot', listener).off('hot', listener) === cache,
      ),
      invalidate: giving(undefined, (index) => cache.invalidate(`absent:${index}`)),
      // For `maxStale` after a flush this waits that long, which is a minute in the broadcast setting.
      ...(fixture.options.invalidation !== 'broadcast' && {
        'invalidate, confirmed': giving(undefined, (index) =>
          cache.invalidate(`absent:${index}`, { confirm: true }),
        ),
      }),
      invalidateTags: giving(undefined, () => cache.invalidateTags('tag')),
      'family.retire': giving(undefined, () => family.retire()),
      // In broadcast mode these two drop every copy, so there they are timed with none.
      sync: giving(undefined, () => cache.sync()),
      withLock: giving('done', () => withLock(client, 'lock', () => 'done')),
    }
    return {
      hotKeys: giving(count, () => cache.hotKeys().length),
      ...Object.fromEntries(Object.entries(constant).map(([name, call]) => [name, flat(call)])),
      close: { ...giving(undefined, () => cache.close()), once: true },
    }
  },
}
