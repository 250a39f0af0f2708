import type { Redis } from 'ioredis'
import { unlessRefused } from '../redis/refusal.js'

/** Which server process a connection has reached. One address can lead to several, through DNS or a balancer. */
export interface Identity {
  /** Undefined where INFO is denied. */
  runId: string | undefined
  peer: string
}

export async function identify(connection: Redis, mayAsk = true): Promise<Identity> {
  const { remoteAddress, remotePort } = connection.stream
  const info = mayAsk ? await unlessRefused(connection.info('server')) : undefined
  return { runId: /^run_id:(\w+)/m.exec(String(info))?.[1], peer: `${remoteAddress}:${remotePort}` }
}

export function isSameServer(one: Identity, other: Identity): boolean {
  return one.runId && other.runId ? one.runId === other.runId : one.peer === other.peer
}
