import { Decoder, decodeTimestampExtension } from '@msgpack/msgpack'
import { ClassRegistry } from './classes.js'
import { encodeValue } from './encode.js'
import { buildBinary, Extension } from './extensions.js'

const EXT_8 = 0xc7
const EXT_32 = 0xc9

/** Values to MessagePack and back. What `decode` returns shares no memory with its input. */
export class Codec {
  readonly #classes: ClassRegistry
  /** One for each level of extensions within extensions: the library builds a new one on re-entry. */
  readonly #decoders: Decoder[] = []
  #depth = 0

  constructor(classes?: unknown) {
    this.#classes = new ClassRegistry(classes)
  }

  encode(value: unknown): Buffer {
    return encodeValue(value, this.#classes)
  }

  /** Throws if the bytes are not a value that this instance can rebuild. */
  decode(bytes: Buffer, start = 0): unknown {
    // Most values are one JSON extension. Its header is its format's byte, 1, 2 or 4 of length, and its type.
    const format = bytes[start] ?? 0
    const textAt = start + 2 + (1 << (format - EXT_8))
    if (format >= EXT_8 && format <= EXT_32 && bytes[textAt - 1] === Extension.json) {
      return JSON.parse(bytes.toString('utf8', textAt))
    }
    return this.#unpack(bytes.subarray(start))
  }

  #unpack(bytes: Uint8Array): unknown {
    this.#decoders[this.#depth] ??= new Decoder({
      extensionCodec: { tryToEncode: () => null, decode: (data, type) => this.#extension(data, type) },
      // The library allocates an array before it reads the items, so a corrupt length must not be trusted.
      maxArrayLength: 1 << 26,
    })
    try {
      return this.#decoders[this.#depth++]?.decode(bytes)
    } finally {
      this.#depth--
    }
  }

  #extension(data: Uint8Array, type: number): unknown {
    switch (type) {
      case Extension.timestamp:
        return decodeTimestampExtension(data)
      case Extension.undefined:
        return undefined
      case Extension.negativeZero:
        return -0
      case Extension.bigint:
        return BigInt(Buffer.from(data).toString())
      case Extension.utf16:
        return Buffer.from(data).toString('utf16le')
      case Extension.map:
        return new Map(this.#pairs(data))
      case Extension.set:
        return new Set(this.#items(data))
      case Extension.object:
        return Object.fromEntries(this.#pairs(data))
      case Extension.binary:
        return buildBinary(data[0] ?? -1, data.subarray(1))
      case Extension.invalidDate:
        return new Date(Number.NaN)
      case Extension.regexp:
        return new RegExp(...(this.#items(data) as [string, string]))
      case Extension.json:
        return JSON.parse(Buffer.from(data).toString())
      case Extension.instance:
        return this.#instance(...(this.#items(data) as [string, unknown]))
      default:
        throw new Error(`extension type ${type} is unknown`)
    }
  }

  #items(data: Uint8Array): unknown[] {
    const items = this.#unpack(data)
    if (!Array.isArray(items)) throw new Error('an extension does not hold an array')
    return items
  }

  #pairs(data: Uint8Array): [unknown, unknown][] {
    const items = this.#items(data)
    const pairs: [unknown, unknown][] = []
    for (let index = 0; index < items.length; index += 2) pairs.push([items[index], items[index + 1]])
    return pairs
  }

  #instance(name: string, data: unknown): unknown {
    const registered = this.#classes.named(name)
    if (!registered) throw new Error(`class ${JSON.stringify(name)} is not registered on this instance`)
    return registered.decode(data)
  }

  isRegistered(value: object): boolean {
    return this.#classes.of(value) !== undefined
  }
}
