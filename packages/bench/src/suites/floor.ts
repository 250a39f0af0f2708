import { Redis } from 'ioredis'
import type { Suite, Workload } from '../harness/suite.js'

export function awaitedValue(): Workload {
  return { operation: (index) => index, expected: (index) => index }
}

export function ping({ url }: { url: string }): Workload {
  const redis = new Redis(url)
  return { operation: () => redis.ping(), expected: () => 'PONG' }
}

export default {
  description: "this machine's limits: the timing loop itself, and a round trip to Redis",
  async run(bench) {
    await bench.compare({
      name: 'the least that a local read and a read from Redis can cost',
      module: import.meta.url,
      params: { url: (await bench.redis()).url },
      contenders: { 'an awaited value': awaitedValue, 'PING with ioredis': ping },
    })
  },
} satisfies Suite
