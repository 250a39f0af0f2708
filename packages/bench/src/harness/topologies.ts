import { type RedisServer, startCluster } from '@hotkeep/testkit'
import { Cluster, Redis } from 'ioredis'
import type { Bench } from './suite.js'

/** A server, or any node of a Cluster. */
export interface Target {
  topology: 'standalone' | 'Cluster'
  url: string
}

/** One server, or a Cluster of three masters, stopped when the suite ends. */
export async function startServers(
  bench: Bench,
  topology: Target['topology'],
): Promise<[RedisServer, ...RedisServer[]]> {
  if (topology === 'standalone') return [await bench.redis()]
  const cluster = await startCluster()
  bench.defer(() => cluster.stop())
  return cluster.nodes as [RedisServer, ...RedisServer[]]
}

export async function startTarget(bench: Bench, topology: Target['topology']): Promise<Target> {
  const [{ url }] = await startServers(bench, topology)
  return { topology, url }
}

export function connectTo({ topology, url }: Target): Redis | Cluster {
  return topology === 'Cluster' ? new Cluster([url]) : new Redis(url)
}
