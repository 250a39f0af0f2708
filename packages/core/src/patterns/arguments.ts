import type { Cluster, Redis } from 'ioredis'
import { OptionError } from '../base/errors.js'

export type Client = Redis | Cluster
export type Key = string | Buffer
export type Value = string | Buffer | number
/** A number stands for its decimal text, so `7` and `'7'` are one user. */
export type UserId = string | number

const MAX_TEXT_LENGTH = 512
const TEXT = `well-formed text of 1 to ${MAX_TEXT_LENGTH} characters`

export function checkClient(redis: Client): void {
  if (typeof redis?.defineCommand !== 'function' || typeof redis.duplicate !== 'function') {
    throw new OptionError('the client', 'a Redis or a Cluster of ioredis 5 or 6, or cache.client', redis)
  }
}

export function checkKey(key: unknown): void {
  if (typeof key !== 'string' && !Buffer.isBuffer(key))
    throw new OptionError('key', 'a string or a Buffer', key)
}

/** ioredis would store anything else as text such as `[object Object]` or `NaN`. */
export function checkValue(value: unknown, where: string): Value {
  if (typeof value === 'string' || Buffer.isBuffer(value) || Number.isFinite(value)) return value as Value
  throw new OptionError(where, 'a string, a Buffer or a finite number', value)
}

/** Lone surrogates all become the same bytes, which would merge two names or users. */
function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '' && value.length <= MAX_TEXT_LENGTH && value.isWellFormed()
}

export function parseUser(userId: unknown): string {
  if (isText(userId)) return userId
  if (Number.isSafeInteger(userId)) return String(userId)
  throw new OptionError('userId', `${TEXT}, or a safe integer`, userId)
}

/** What a pattern's keys and channels start with. No app's name has an `@`; the 1 is the format's version. */
export function ownPrefix(kind: string): string {
  return `hk:@${kind}:1:`
}

/** The name is the hash tag, so that keys which extend this one share its slot. Its own braces are escaped. */
export function ownKey(kind: string, name: unknown): string {
  if (!isText(name)) throw new OptionError('name', TEXT, name)
  return `${ownPrefix(kind)}{${name.replace(/[%{}]/g, encodeURIComponent)}}`
}

/** State that is made once for each client, and goes when the client does. */
export function perClient<State>(create: (redis: Client) => State): (redis: Client) => State {
  const states = new WeakMap<Client, State>()
  return (redis) => {
    const state = states.get(redis) ?? create(redis)
    states.set(redis, state)
    return state
  }
}
