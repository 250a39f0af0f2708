import type { KeyRead } from '../coherence/tracked-reads.js'
import { keyId } from '../protocol/keys.js'
import type { SentArgument } from '../redis/command.js'

/** Reads of one key whose answer depends on nothing but its value and their arguments. */
export const HELD_READS: ReadonlySet<string> = new Set(
  [
    'get strlen getrange getbit bitcount bitpos exists type',
    'hget hmget hgetall hkeys hvals hlen hexists hstrlen',
    'smembers sismember smismember scard',
    'lrange lindex llen lpos',
    'zrange zrevrange zrangebyscore zrevrangebyscore zrangebylex zrevrangebylex',
    'zscore zmscore zcard zcount zlexcount zrank zrevrank geopos geodist geohash',
  ].flatMap((names) => names.split(' ')),
)

/** A read with longer arguments is not held: its signature would cost more than it saves. */
const MAX_SIGNATURE_LENGTH = 4096

/** The name that a read's signature starts with. For `get`, it is the tier's `GET`. */
export function formOf(name: string, buffers: boolean): string {
  return buffers ? `${name}Buffer` : name
}

/**
 * Tells one read of a key from another. It is the same for a method's arguments and for what ioredis
 * makes of them, and undefined where that cannot be known cheaply.
 */
export function signatureOf(
  form: string,
  args: readonly unknown[],
  from: number,
  to: number,
): string | undefined {
  let signature = form
  for (let at = from; at < to; at++) {
    const arg = args[at]
    let text: string
    if (typeof arg === 'string') text = arg
    else if (typeof arg === 'number') text = String(arg)
    else if (Buffer.isBuffer(arg) && arg.length <= MAX_SIGNATURE_LENGTH) text = keyId(arg)
    else return undefined
    signature += ` ${text.length} ${text}`
  }
  return signature.length <= MAX_SIGNATURE_LENGTH ? signature : undefined
}

/** The read that a fill must repeat. It owns its arguments, as the caller may reuse a Buffer. */
export function keyRead(name: string, buffers: boolean, given: readonly SentArgument[]): KeyRead {
  const args = given.map((arg) => (typeof arg === 'string' ? arg : Buffer.from(arg)))
  // EXISTS, TYPE and HLEN count an expired field until Redis removes it, and that is announced.
  const command = name.toLowerCase()
  if (['hgetall', 'hkeys', 'hvals'].includes(command)) return { name, buffers, args, fields: 'all' }
  const namesFields = ['hget', 'hmget', 'hexists', 'hstrlen'].includes(command)
  return { name, buffers, args, fields: namesFields ? args : undefined }
}
