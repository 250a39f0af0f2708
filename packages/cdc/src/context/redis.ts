import { type Client, withDeadline } from 'hotkeep/protocol'
import { Cluster, type Redis } from 'ioredis'

export const REDIS_TIMEOUT_MS = 5000
export const KEYS_PER_STEP = 1000

export function answered<Reply>(command: Promise<Reply>): Promise<Reply> {
  return withDeadline(command, REDIS_TIMEOUT_MS, 'A Redis command')
}

export function mastersOf(redis: Client): Redis[] {
  return redis instanceof Cluster ? redis.nodes('master') : [redis as Redis]
}

/** The keys that start with `prefix`, without the client's own `keyPrefix`, a page at a time. */
export async function* scanKeys(redis: Client, keyPrefix: string, prefix: string, signal: AbortSignal) {
  const pattern = `${(keyPrefix + prefix).replace(/[\\*?[\]]/g, '\\$&')}*`
  for (const node of mastersOf(redis)) {
    let cursor = '0'
    do {
      signal.throwIfAborted()
      const [next, keys] = await answered(node.scan(cursor, 'MATCH', pattern, 'COUNT', KEYS_PER_STEP))
      cursor = next
      if (keys.length > 0) yield keys.map((key) => key.slice(keyPrefix.length))
    } while (cursor !== '0')
  }
}
