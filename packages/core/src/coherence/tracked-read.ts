import type { Redis } from 'ioredis'
import { makeCommand } from '../redis/command.js'
import type { Terms } from './handshake.js'

export type Argument = string | Buffer

/** A read of one key, as the caller sent it. */
export interface KeyRead {
  /** In the caller's letter case, which decides how ioredis shapes the reply. */
  name: string
  /** What follows the key. */
  args: readonly Argument[]
  buffers: boolean
  /** The hash fields whose own TTLs bound the answer. */
  fields?: 'all' | readonly Argument[] | undefined
}

export interface Reading {
  value: unknown
  exists: boolean
  /** How long after the read was sent the answer still holds, if nobody writes. */
  ttlMs: number
}

const NO_KEY = -2

/**
 * Reads a value and its TTL in one transaction. Redis announces an expiry only when it gets round to
 * removing the key, which can be minutes late, so a copy must know its own end.
 */
export async function trackedRead(filler: Redis, terms: Terms, key: Buffer, read: KeyRead): Promise<Reading> {
  const fields = terms.hasFieldTtls ? read.fields : undefined
  const command = makeCommand(filler, read.buffers, [read.name, key, ...read.args])
  const { stream } = filler
  // The fills of one event-loop turn leave together, after the callers have had their replies.
  stream.cork()
  setImmediate(() => stream.uncork())
  // Not a Pipeline: those outlive minor collections, and a stream of them makes each pause for milliseconds.
  const sent = [
    terms.mode === 'tracking' && filler.call('client', 'CACHING', 'YES'),
    filler.call('multi'),
    filler.sendCommand(command as never),
    filler.call('pttl', key),
    fields === 'all' && filler.call('hkeys', key),
    fields && fields !== 'all' && filler.call('hpttl', [key, 'FIELDS', fields.length, ...fields]),
    filler.callBuffer('exec'),
  ]

  const results = (await Promise.all(sent)).at(-1) as [reply: unknown, ttl: unknown, fields?: unknown[]]
  const error = results.find((result) => result instanceof Error)
  if (error) throw error

  const [reply, keyTtl, extra = []] = results
  const value = command.transformReply(reply)
  let ttls = extra
  if (fields === 'all' && extra.length > 0) {
    ttls = (await filler.call('hpttl', [key, 'FIELDS', extra.length, ...(extra as Buffer[])])) as unknown[]
    // A field that has gone since the transaction is already out of date.
    ttls = ttls.map((ttl) => (Number(ttl) === NO_KEY ? 0 : ttl))
  }
  const ttlMs = [keyTtl, ...ttls].reduce<number>(
    (least, ttl) => (Number(ttl) < 0 ? least : Math.min(least, Number(ttl))),
    Number.POSITIVE_INFINITY,
  )
  return { value, exists: Number(keyTtl) !== NO_KEY, ttlMs }
}
