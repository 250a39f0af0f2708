import type { KeyRead, SentArgument } from '../driver/command.js'
import type { Connection } from '../driver/connection.js'

export const NO_KEY = -2

/** A reply to PTTL or HPTTL as a time left. A negative one stands for no limit. */
export function timeLeft(ttl: unknown): number {
  return Number(ttl) < 0 ? Number.POSITIVE_INFINITY : Number(ttl)
}

/**
 * Starts to find out how long the hash fields that a read returns have left, on a server where they can expire.
 * Call it right behind the read, and what it returns with the read's raw reply. It is undefined for a read of no
 * fields: EXISTS, TYPE and HLEN count an expired field until Redis removes it, and that is announced.
 */
export function askFieldTtls(
  reader: Connection,
  key: SentArgument,
  { name, args }: KeyRead,
): ((raw: unknown) => Promise<number>) | undefined {
  const ask = async (fields: readonly SentArgument[], goneMs: number) => {
    if (fields.length === 0) return Number.POSITIVE_INFINITY
    const ttls = (await reader.send('hpttl', [key, 'FIELDS', fields.length, ...fields])) as unknown[]
    return ttls.reduce<number>(
      (least, ttl) => Math.min(least, Number(ttl) === NO_KEY ? goneMs : timeLeft(ttl)),
      Infinity,
    )
  }
  const command = name.toLowerCase()
  if (['hget', 'hmget', 'hexists', 'hstrlen'].includes(command)) {
    const left = quietly(ask(args, Number.POSITIVE_INFINITY))
    return () => left
  }
  // A field that has gone since the read is already out of date.
  const askAll = (fields: unknown) => ask(fields as Buffer[], 0)
  if (command === 'hkeys') return askAll
  if (command !== 'hgetall' && command !== 'hvals') return undefined
  // HVALS gives no names, and a RESP3 map gives them as text, which a binary name does not survive.
  return async (raw) =>
    askAll(
      command === 'hgetall' && Array.isArray(raw) ? raw.filter(isName) : await reader.send('hkeys', [key]),
    )
}

const isName = (_item: unknown, at: number) => at % 2 === 0

/** Nobody asks for the answer if the read itself fails. */
function quietly<Result>(promise: Promise<Result>): Promise<Result> {
  promise.catch(() => {})
  return promise
}
