import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics'
import { registerMetrics as toOpenTelemetry } from 'hotkeep/opentelemetry'
import { withLock } from 'hotkeep/patterns'
import { registerMetrics as toPrometheus } from 'hotkeep/prometheus'
import { Registry } from 'prom-client'
import { inThousands } from '../contenders/local.js'
import type { AnyCache } from './fixture.js'
import { type Call, flat, type Group, giving, listOf, loadAll, TTL } from './group.js'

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

/** Every key has a copy of a string and one of an entry. Keys are built anew for each call, as an app builds them. */
export const hotKeys: Group = {
  input: 'hot keys',
  sizes: [1, 1000, 10_000, 100_000],
  settings: ['standalone', 'Cluster', 'broadcast', 'observe'],
  async setUp(fixture, count) {
    const cache = await fixture.open()
    const { client } = cache
    const keyAt = (index: number) => `hot:product:${index % count}`
    const keys = listOf(count, keyAt)
    await inThousands(keys, (key) => fixture.redis.set(key, key))
    await cache.warm(keys, loadAll, { ...TTL, batchSize: 1000 })
    const hot = (read: (key: string) => unknown) =>
      fixture.held(cache, count, { operation: (index) => read(keyAt(index)), expected: keyAt })
    const listener = () => {}
    const constant = {
      'client.get, hot': await hot((key) => client.get(key)),
      'getOrLoad, hot': await hot((key) => cache.getOrLoad(key, () => key, TTL)),
      'client.get, cold': giving(null, (index) => client.get(`absent:${index}`)),
      'client.set': giving('OK', (index) => client.set(`written:${index % 100}`, index)),
      'record, hot': giving(true, (index) => cache.record(keyAt(index))),
      'record, cold': giving(false, (index) => cache.record(`ip:${index}`)),
      isHot: giving(true, (index) => cache.isHot(keyAt(index))),
      explain: giving(true, (index) => cache.explain(keyAt(index)).hot),
      entryKey: giving(true, (index) => cache.entryKey(keyAt(index)).startsWith('hk:')),
      stats: giving(count, () => cache.stats().hotKeys),
      ...scrapes(cache),
      'on, once and off': giving(
        true,
        () =>
          cache.on('hot', listener).off('hot', listener).once('hot', listener).off('hot', listener) === cache,
      ),
      invalidate: giving(undefined, (index) => cache.invalidate(`absent:${index}`)),
      'invalidate, confirmed': giving(undefined, (index) =>
        cache.invalidate(`absent:${index}`, { confirm: true }),
      ),
      invalidateTags: giving(undefined, () => cache.invalidateTags('tag')),
      'family.retire': giving(undefined, () => cache.family('retired').retire()),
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
