import { startCluster } from '@hotkeep/testkit'
import { Cluster, Redis } from 'ioredis'
import type { Bench } from './suite.js'

/** A server, or any node of a Cluster. */
export interface Target {
  topology: 'standalone' | 'Cluster'
  url: string
}

/** One server, or a Cluster of three masters, stopped when the suite ends. */
export async function startTarget(bench: Bench, topology: Target['topology']): Promise<Target> {
  if (topology === 'standalone') return { topology, url: (await bench.redis()).url }
  const cluster = await startCluster()
  bench.defer(() => cluster.stop())
  return { topology, url: cluster.nodeOf('any').url }
}

export function connectTo({ topology, url }: Target): Redis | Cluster {
  return topology === 'Cluster' ? new Cluster([url]) : new Redis(url)
}
