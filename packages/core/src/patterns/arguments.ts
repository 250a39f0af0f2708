import { OptionError } from '../base/errors.js'

export type Key = string | Buffer
export type Value = string | Buffer | number
/** A number stands for its decimal text, so `7` and `'7'` are one user. */
export type UserId = string | number

const MAX_TEXT_LENGTH = 512
const TEXT = `well-formed text of 1 to ${MAX_TEXT_LENGTH} characters`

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

export function checkName(name: unknown): string {
  if (isText(name)) return name
  throw new OptionError('name', TEXT, name)
}
