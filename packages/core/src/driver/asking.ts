import { type Client, type Cluster, unwrap } from './client.js'
import type { Method } from './internals.js'
import { listen } from './listeners.js'

const watched = new WeakSet<Client>()

/**
 * After an ASK redirect, ioredis sends ASKING on a node's connection and drops the promise. If the connection closes
 * first, the unhandled rejection ends the process. The command that follows fails or is retried on its own.
 */
export function catchAskingErrors(connection: object): void {
  if (Object.hasOwn(connection, 'asking')) return
  function asking(this: unknown, ...args: unknown[]): unknown {
    const reply = (Object.getPrototypeOf(connection).asking as Method).apply(this, args) as Promise<unknown>
    reply.catch(() => {})
    return reply
  }
  Object.defineProperty(connection, 'asking', { value: asking, configurable: true, writable: true })
}

/** Applies `catchAskingErrors` to each node of a Cluster client, for as long as the client lives. */
export function catchAllAskingErrors(client: Client): void {
  if (!client.isCluster || watched.has(unwrap(client))) return
  const cluster = unwrap(client) as Cluster
  watched.add(cluster)
  for (const node of cluster.nodes('all')) catchAskingErrors(node)
  listen(cluster, ['+node'], (node) => catchAskingErrors(node as object))
}
