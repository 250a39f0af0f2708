import type { Connection } from './connection.js'
import { unlessRefused } from './refusal.js'

/** Which server process a connection has reached. One address can lead to several, through DNS or a balancer. */
export interface Identity {
  /** Undefined where INFO is denied. */
  runId: string | undefined
  peer: string
}

export function identityOf(info: unknown, peer: string): Identity {
  return { runId: /^run_id:(\w+)/m.exec(String(info))?.[1], peer }
}

export async function identify(connection: Connection): Promise<Identity> {
  return identityOf(await unlessRefused(connection.send('info', ['server'])), connection.peer)
}

export function isSameServer(one: Identity, other: Identity): boolean {
  return one.runId && other.runId ? one.runId === other.runId : one.peer === other.peer
}
