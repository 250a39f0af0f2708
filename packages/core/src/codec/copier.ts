import type { Codec } from './codec.js'
import { type Binary, binaryKind, buildBinary, bytesOf } from './extensions.js'
import { deepFreeze } from './freeze.js'

type Copy = () => unknown

// Rough sizes on V8's heap, in bytes. An object counts for its template, its copier and a frozen copy.
const OBJECT_BYTES = 240
const SLOT_BYTES = 24

/**
 * Hands out a decoded value again and again. The value is walked once, into a tree of closures that
 * each copy one object with a spread or a slice, so a copy tests no types and shares every string.
 */
export class Copier {
  /** A private, deep copy. */
  readonly copy: Copy
  /** An estimate of the memory that this keeps alive. */
  bytes = 0
  /** Whether one frozen value can serve everybody. Bytes and private fields cannot be frozen. */
  shareable = true
  readonly #codec: Codec
  #frozen: unknown

  /** Takes ownership of `value`, which `codec` decoded. */
  constructor(value: unknown, codec: Codec) {
    this.#codec = codec
    this.copy = this.#prepare(value) ?? (() => value)
  }

  frozen(): unknown {
    return this.#frozen ?? this.#freeze()
  }

  #freeze(): unknown {
    const frozen = deepFreeze(this.copy())
    if (this.shareable) this.#frozen = frozen
    return frozen
  }

  /** Undefined for a primitive, which is its own copy. */
  #prepare(value: unknown): Copy | undefined {
    this.bytes += SLOT_BYTES + (typeof value === 'string' ? 2 * value.length : 0)
    if (typeof value === 'bigint') this.bytes += value.toString(16).length >> 1
    if (typeof value !== 'object' || value === null) return undefined
    this.bytes += OBJECT_BYTES
    if (this.#codec.isRegistered(value)) return this.#instance(value)
    if (Array.isArray(value)) return this.#array(value)
    if (Object.getPrototypeOf(value) === Object.prototype) return this.#object({ ...value })
    if (value instanceof Date) return dateCopier(value.getTime())
    if (value instanceof Map) return collectionCopier(Map, this.#array([...value]))
    if (value instanceof Set) return collectionCopier(Set, this.#array([...value]))
    const kind = binaryKind(value)
    if (kind < 0) return this.#instance(value)
    const bytes = new Uint8Array(bytesOf(value as Binary))
    this.shareable = false
    this.bytes += bytes.length
    return () => buildBinary(kind, bytes)
  }

  #array(template: unknown[]): () => unknown[] {
    const [indexes, copies] = this.#children(template, template.keys())
    if (copies.length === 0) return () => template.slice()
    return () => {
      const copy = template.slice()
      for (let at = 0; at < copies.length; at++) copy[indexes[at] as number] = (copies[at] as Copy)()
      return copy
    }
  }

  /** A spread defines its keys, so an own `__proto__` stays a field, and assigning to it sets that field. */
  #object(template: Record<string, unknown>): Copy {
    const names = Object.keys(template)
    for (const name of names) this.bytes += name.length
    const [keys, copies] = this.#children(template, names)
    if (copies.length === 0) return () => ({ ...template })
    return () => {
      const copy = { ...template }
      for (let at = 0; at < copies.length; at++) copy[keys[at] as string] = (copies[at] as Copy)()
      return copy
    }
  }

  #children<Key extends PropertyKey>(parent: Record<Key, unknown>, all: Iterable<Key>): [Key[], Copy[]] {
    const keys: Key[] = []
    const copies: Copy[] = []
    for (const key of all) {
      const copy = this.#prepare(parent[key])
      if (!copy) continue
      keys.push(key)
      copies.push(copy)
      // The child's copier has a template of its own, so the original can be collected.
      parent[key] = null
    }
    return [keys, copies]
  }

  /** Only its codec knows how to build one. */
  #instance(value: object): Copy {
    const bytes = Buffer.from(new Uint8Array(this.#codec.encode(value)).buffer)
    this.shareable = false
    this.bytes += bytes.length
    return () => this.#codec.decode(bytes)
  }
}

function dateCopier(time: number): Copy {
  return () => new Date(time)
}

function collectionCopier(Collection: new (items: never[]) => unknown, items: () => unknown[]): Copy {
  return () => new Collection(items() as never[])
}
