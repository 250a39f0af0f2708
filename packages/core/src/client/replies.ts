import { createHash } from 'node:crypto'
import { deepFreeze } from '../codec/freeze.js'
import type { Content } from '../local/copy.js'

/** A pointer, and the header of the string or object that it leads to. */
const ITEM_BYTES = 32
/** A field whose name no other object has gets a hidden class of its own. */
const FIELD_BYTES = 128

/** V8 keeps a larger object as a dictionary, which a spread copies several times slower than a loop. */
const MOST_SPREAD_FIELDS = 1020

/** A reply that is held. Each caller gets a value that no other can see or change. */
export interface HeldReply {
  /** Set for a string, a number or null, which all callers can share. */
  readonly shared: Promise<unknown> | undefined
  readonly value: unknown
  readonly copy: ((value: never) => unknown) | undefined
}

export function holdReply(reply: unknown): Content | undefined {
  if (!isPlain(reply)) return undefined
  const value = mapLeaves(reply, ownBytes)
  const shared = isShareable(value) ? Promise.resolve(value) : undefined
  const held: HeldReply = { shared, value, copy: copierOf(value) }
  return { value: held, bytes: memoryOf(value), witness: value }
}

/** The reply to a GET, parsed once for all callers. It throws what `JSON.parse` does. */
export function holdJson(text: unknown): Content {
  const value = parseJson(text)
  const held: HeldReply = { shared: Promise.resolve(value), value, copy: undefined }
  return { value: held, bytes: memoryOf(value), witness: digestOf(text) }
}

export function parseJson(text: unknown): unknown {
  return deepFreeze(JSON.parse(text as string))
}

export function digestOf(text: unknown): unknown {
  return text === null ? null : createHash('sha1').update(String(text)).digest('binary')
}

/** One caller's value from a `HeldReply`. */
export function takeReply(reply: unknown): unknown {
  const { copy, value } = reply as HeldReply
  return copy === undefined ? value : copy(value as never)
}

export function answerWith(reply: unknown): Promise<unknown> {
  return (reply as HeldReply).shared ?? Promise.resolve(takeReply(reply))
}

/** A raw reply that shares no Buffer with this one. */
export function copyRaw(raw: unknown): unknown {
  return mapLeaves(raw, (bytes) => Buffer.from(bytes))
}

/** A Buffer may be a view of the socket's, or of Node's pool, and would keep all of that alive. */
export function ownBytes(bytes: Buffer): Buffer {
  return Buffer.from(new Uint8Array(bytes).buffer)
}

/** An app's own reply transformer may return a Map or a class's instance, which could not be copied. */
function isPlain(value: unknown): boolean {
  if (isShareable(value) || Buffer.isBuffer(value)) return true
  const prototype = Object.getPrototypeOf(value)
  // Compared by depth, not identity: under Jest, each test file has an Object of its own.
  const isBare = prototype !== null && Object.getPrototypeOf(prototype) === null
  return (Array.isArray(value) || isBare) && itemsOf(value).every(isPlain)
}

function copierOf(value: unknown): HeldReply['copy'] {
  if (isShareable(value)) return undefined
  if (Buffer.isBuffer(value) || !itemsOf(value).every(isShareable)) {
    return copyRaw
  }
  if (Array.isArray(value)) return (items: unknown[]) => items.slice()
  const names = Object.keys(value as object)
  if (names.length <= MOST_SPREAD_FIELDS || names.includes('__proto__'))
    return (fields: object) => ({ ...fields })
  const items = Object.values(value as object)
  return () => {
    // With no prototype it starts as a dictionary, and goes through no hidden classes on the way.
    const fields: Record<string, unknown> = Object.create(null)
    for (let at = 0; at < names.length; at++) fields[names[at] as string] = items[at]
    return Object.setPrototypeOf(fields, Object.prototype)
  }
}

function mapLeaves(value: unknown, copyBytes: (bytes: Buffer) => Buffer): unknown {
  if (isShareable(value)) return value
  if (Buffer.isBuffer(value)) return copyBytes(value)
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, copyBytes))
  // Unlike assignment, this keeps a field named __proto__.
  return Object.fromEntries(
    Object.entries(value as object).map(([name, item]) => [name, mapLeaves(item, copyBytes)]),
  )
}

function memoryOf(value: unknown): number {
  // V8 takes two bytes a character unless all of them fit in one.
  if (typeof value === 'string') return value.length * (/[^\0-\xff]/.test(value) ? 2 : 1)
  if (isShareable(value)) return 0
  if (Buffer.isBuffer(value)) return value.length + 6 * ITEM_BYTES
  if (Array.isArray(value))
    return value.reduce<number>((bytes, item) => bytes + ITEM_BYTES + memoryOf(item), 0)
  return Object.entries(value as object).reduce((bytes, field) => bytes + FIELD_BYTES + memoryOf(field), 0)
}

function isShareable(value: unknown): boolean {
  return typeof value !== 'object' || value === null
}

function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : Object.values(value as object)
}
