import { createHash } from 'node:crypto'
import { treeBytes } from '../base/heap.js'
import { deepFreeze } from '../codec/freeze.js'
import type { Content } from '../local/copy.js'

/** V8 keeps a larger object as a dictionary, which a spread copies several times slower than a loop. */
const MOST_SPREAD_FIELDS = 1020
/** A resolved promise. */
const SHARED_BYTES = 48

type Reply = Pick<Content, 'value' | 'copy' | 'shared'>

/**
 * A reply that is ready to be held, or handed to several callers. It is undefined for one that cannot be copied:
 * an app's own reply transformer may return a Map or a class's instance.
 */
export function holdReply(reply: unknown, id: string): Content | undefined {
  if (isShareable(reply)) return sharing(reply, id, reply)
  if (!isPlain(reply)) return undefined
  const copy = copierOf(reply)
  const value = copy === copyRaw ? mapLeaves(reply, ownBytes) : copy(reply as never)
  return { value, copy, shared: undefined, bytes: treeBytes(value, id), witness: value }
}

/** The reply to a GET, parsed once for all callers. It throws what `JSON.parse` does. */
export function holdJson(text: unknown, id: string): Content {
  return sharing(parseJson(text), id, digestOf(text))
}

export function parseJson(text: unknown): unknown {
  return deepFreeze(JSON.parse(text as string))
}

export function digestOf(text: unknown): unknown {
  return text === null ? null : createHash('sha1').update(String(text)).digest('binary')
}

/** One caller's value, which no other can see or change. */
export function takeReply({ copy, value }: Reply): unknown {
  return copy === undefined ? value : copy(value as never)
}

export function answerWith(reply: Reply): Promise<unknown> {
  return reply.shared ?? Promise.resolve(takeReply(reply))
}

/** The same reply, sharing no Buffer with this one. */
export function copyRaw(raw: unknown): unknown {
  return mapLeaves(raw, (bytes) => Buffer.from(bytes))
}

/** A Buffer may be a view of the socket's, or of Node's pool, and would keep all of that alive. */
export function ownBytes(bytes: Buffer): Buffer {
  return Buffer.from(new Uint8Array(bytes).buffer)
}

function sharing(value: unknown, id: string, witness: unknown): Content {
  return {
    value,
    copy: undefined,
    shared: Promise.resolve(value),
    bytes: SHARED_BYTES + treeBytes(value, id),
    witness,
  }
}

function isPlain(value: unknown): boolean {
  if (isShareable(value) || Buffer.isBuffer(value)) return true
  const prototype = Object.getPrototypeOf(value)
  // Compared by depth, not identity: under Jest, each test file has an Object of its own.
  const isBare = prototype !== null && Object.getPrototypeOf(prototype) === null
  return (Array.isArray(value) || isBare) && itemsOf(value).every(isPlain)
}

function copierOf(value: unknown): (value: never) => unknown {
  const items = Buffer.isBuffer(value) ? undefined : itemsOf(value)
  if (!items?.every(isShareable)) return copyRaw
  if (Array.isArray(value)) return copyItems
  return items.length <= MOST_SPREAD_FIELDS || Object.hasOwn(value as object, '__proto__')
    ? copyFields
    : copyWide
}

const copyItems = (items: unknown[]) => items.slice()
const copyFields = (fields: object) => ({ ...fields })

/** The names and values of each wide hash, as listing those of a dictionary takes a sort. */
const columns = new WeakMap<object, [string[], unknown[]]>()

function copyWide(wide: object): unknown {
  const [names, items] = columns.get(wide) ?? [Object.keys(wide), Object.values(wide)]
  columns.set(wide, [names, items])
  // With no prototype it starts as a dictionary, and goes through no hidden classes on the way.
  const fields: Record<string, unknown> = Object.create(null)
  for (let at = 0; at < names.length; at++) fields[names[at] as string] = items[at]
  return Object.setPrototypeOf(fields, Object.prototype)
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

function isShareable(value: unknown): boolean {
  return typeof value !== 'object' || value === null
}

function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : Object.values(value as object)
}
