import { type Client, type Cluster, unwrap } from './client.js'
import type { Method } from './internals.js'
import { listen } from './listeners.js'

/** For each Cluster client: who needs its nodes' `asking` wrapped, and how to stop wrapping new nodes. */
const wrapped = new WeakMap<Client, { users: Set<object>; stopListening(): void }>()

/**
 * After an ASK redirect, ioredis sends ASKING on a node's connection and drops the promise. If the connection closes
 * first, the unhandled rejection ends the process. This handles those rejections until `user` is released, or by
 * default for as long as the client lives. The redirected command fails or is retried on its own.
 */
export function catchAskingErrors(client: Client, user: object = client): void {
  if (!client.isCluster) return
  const cluster = unwrap(client) as Cluster
  const state = wrapped.get(cluster)
  if (state) return void state.users.add(user)
  for (const node of cluster.nodes('all')) wrap(node)
  wrapped.set(cluster, { users: new Set([user]), stopListening: listen(cluster, ['+node'], wrap) })
}

/** Leaves the client as it was found, if `user` was the last to need `catchAskingErrors`. */
export function releaseAskingErrors(client: Client, user: object): void {
  const cluster = unwrap(client) as Cluster
  const state = wrapped.get(cluster)
  if (!state?.users.delete(user) || state.users.size > 0) return
  wrapped.delete(cluster)
  state.stopListening()
  for (const node of cluster.nodes('all')) Reflect.deleteProperty(node, 'asking')
}

function wrap(node: unknown): void {
  Object.defineProperty(node, 'asking', { value: asking, configurable: true, writable: true })
}

function asking(this: object, ...args: unknown[]): unknown {
  const reply = (Object.getPrototypeOf(this).asking as Method).apply(this, args) as Promise<unknown>
  reply.catch(() => {})
  return reply
}
