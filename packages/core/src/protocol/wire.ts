import { Decoder, Encoder } from '@msgpack/msgpack'

export const WIRE_VERSION = 1

/** A larger message is dropped unread. */
export const MAX_MESSAGE_BYTES = 4 << 20

/** MessagePack's header for an array of up to 15 values, which takes the low four bits. */
const FIXARRAY = 0x90

/** One value of a message. `read` throws for anything that the field does not allow. */
export interface Field<T> {
  read(value: unknown, earlier: Readonly<Record<string, unknown>>): T
  write?(value: T): unknown
}

export type Shape = Record<string, Field<unknown>>
export type ValuesOf<S extends Shape> = { [Name in keyof S]: S[Name] extends Field<infer T> ? T : never }
export type MessageOf<Shapes extends Record<string, Shape>> = {
  [Type in keyof Shapes]: { type: Type } & ValuesOf<Shapes[Type]>
}[keyof Shapes]

/** Why a message was dropped. */
export type Rejection = 'malformed' | 'oversized' | 'version'

export interface MessageCodec<Message> {
  encode(message: Message): Buffer
  /** Never throws. Binary fields of the result share memory with `bytes`. */
  decode(bytes: Buffer): Message | Rejection
}

const encoder = new Encoder()
// The outer array is opened by hand and the decoder is allowed no other, so nothing can nest.
const decoder = new Decoder({ maxArrayLength: 0, maxMapLength: 0, maxExtLength: 0 })

/** Messages are flat MessagePack arrays: the version, the type, then the type's fields in order. */
export function codecOf<Shapes extends Record<string, Shape>>(
  shapes: Shapes,
): MessageCodec<MessageOf<Shapes>> {
  const layouts = new Map<unknown, [string, Field<unknown>][]>(
    Object.entries(shapes).map(([type, shape]) => [type, Object.entries(shape)]),
  )

  function read(bytes: Buffer): MessageOf<Shapes> | Rejection {
    const length = (bytes[0] ?? 0) - FIXARRAY
    if (length < 2 || length > 15) return 'malformed'
    const values: unknown[] = []
    for (const value of decoder.decodeMulti(bytes.subarray(1))) {
      if (values.length === 0 && value !== WIRE_VERSION) {
        return Number.isInteger(value) ? 'version' : 'malformed'
      }
      if (values.push(value) > length) return 'malformed'
    }
    const layout = layouts.get(values[1])
    if (!layout || values.length !== length || length !== layout.length + 2) return 'malformed'
    const message: Record<string, unknown> = { type: values[1] }
    let at = 2
    for (const [name, field] of layout) message[name] = field.read(values[at++], message)
    return message as MessageOf<Shapes>
  }

  return {
    encode(message) {
      const values: unknown[] = [WIRE_VERSION, message.type]
      for (const [name, field] of layouts.get(message.type) ?? []) {
        const value = (message as Record<string, unknown>)[name]
        values.push(field.write ? field.write(value) : value)
      }
      return Buffer.from(encoder.encodeSharedRef(values))
    },
    decode(bytes) {
      if (bytes.length > MAX_MESSAGE_BYTES) return 'oversized'
      try {
        return read(bytes)
      } catch {
        return 'malformed'
      }
    },
  }
}
