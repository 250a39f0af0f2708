import { HotkeepError } from '../base/errors.js'
import type { Client } from '../driver/client.js'
import { unlessRefused } from '../driver/refusal.js'
import { command } from './command.js'

// No key can record that a sale existed, as whatever loses the sale can lose that key too. So a missing sale is told
// from a new one by what the server says of itself.

/** A script reaches the server that has the key, even on a Cluster or behind a proxy. */
const info = command<string>(1, `return redis.call('INFO')`)

export interface ServerState {
  /** Undefined where INFO is refused. */
  runId: string | undefined
  /** Whether it has evicted keys, under a policy that also takes those with no TTL. */
  evicts: boolean
}

export async function serverStateOf(redis: Client, key: string): Promise<ServerState> {
  const text = (await unlessRefused(info(redis, [key], []))) ?? ''
  return {
    runId: /^run_id:(\w+)/m.exec(text)?.[1],
    evicts: /^maxmemory_policy:allkeys/m.test(text) && /^evicted_keys:[1-9]/m.test(text),
  }
}

/** Why the server may have lost a sale, if it may. `seenOn` is the `run_id` under which the sale was last open. */
export function possibleLoss({ runId, evicts }: ServerState, seenOn: string | undefined): string | undefined {
  if (runId && seenOn && runId !== seenOn)
    return 'has restarted or been replaced since the sale was open. Persistence keeps sales'
  return evicts
    ? 'has evicted keys under an allkeys-* maxmemory-policy. A volatile-* policy or noeviction keeps sales'
    : undefined
}

export function saleLost(cause: string): HotkeepError {
  return new HotkeepError(
    'SALE_LOST',
    `The sale was not opened, as its stock could be sold twice. Redis does not have it, and ${cause}. If the sale is new, or you know how much is left, call open({ stock, evenIfLost: true }) once`,
  )
}
