import type { RedisServer } from '@hotkeep/testkit'
import { startRemote } from '../harness/remote.js'
import type { Bench } from '../harness/suite.js'
import { links } from '../service/link.js'
import type { Route } from './store.js'

const LINK = new URL('../service/link.js', import.meta.url)

/** With no delay the route is direct. Otherwise each server gets a link, which lasts until the scope ends. */
export async function routeTo(bench: Bench, servers: RedisServer[], delayMs: number): Promise<Route> {
  const ports = servers.map(({ port }) => port)
  let dialled = ports
  if (delayMs > 0) {
    const relay = await startRemote(LINK, links, { ports, delayMs })
    bench.defer(relay.kill)
    dialled = await relay.call('ports')
  }
  return {
    topology: servers.length > 1 ? 'Cluster' : 'standalone',
    ports: ports.map((port, index) => [port, dialled[index] as number]),
  }
}
