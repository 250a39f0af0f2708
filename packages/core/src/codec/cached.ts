/**
 * Tells the types which classes are registered under the `classes` option:
 *
 * ```ts
 * declare module 'hotkeep' { interface CachedClasses { Money: Money } }
 * ```
 */
// biome-ignore lint/suspicious/noEmptyInterface: users add to it by declaration merging
export interface CachedClasses {}

type Primitive = string | number | bigint | boolean | null | undefined
type Opaque = RegExp | ArrayBuffer | ArrayBufferView | CachedClasses[keyof CachedClasses]
type Method = (...args: never[]) => unknown

/** What a `T` is once it has been through the cache: plain data, by `toJSON` if it has one, with no methods. */
export type Cached<T> = unknown extends T
  ? T
  : T extends Primitive | Date | Opaque
    ? T
    : T extends ReadonlyMap<infer Key, infer Value>
      ? Map<Cached<Key>, Cached<Value>>
      : T extends ReadonlySet<infer Item>
        ? Set<Cached<Item>>
        : T extends { toJSON(): infer Json }
          ? Json extends { toJSON(): unknown }
            ? Fields<Json>
            : Cached<Json>
          : T extends readonly unknown[]
            ? CachedArray<T>
            : T extends Method | symbol
              ? never
              : T extends object
                ? Fields<T>
                : T

/** `Item[]` is resolved lazily, which a recursive type such as JSON's needs; a tuple keeps its shape. */
type CachedArray<T extends readonly unknown[]> = T[number][] extends T
  ? Cached<T[number]>[]
  : { [Index in keyof T]: Cached<T[Index]> }

type Fields<T> = {
  [Key in keyof T as Key extends symbol
    ? never
    : unknown extends T[Key]
      ? Key
      : T[Key] extends Method
        ? never
        : Key]: Cached<T[Key]>
}

/** A value that was read with `frozen: true`. */
export type Frozen<T> = unknown extends T
  ? T
  : T extends Primitive | Date | Opaque
    ? T
    : T extends ReadonlyMap<infer Key, infer Value>
      ? ReadonlyMap<Frozen<Key>, Frozen<Value>>
      : T extends ReadonlySet<infer Item>
        ? ReadonlySet<Frozen<Item>>
        : T extends readonly (infer Item)[]
          ? Item[] extends T
            ? readonly Frozen<Item>[]
            : { readonly [Index in keyof T]: Frozen<T[Index]> }
          : { readonly [Key in keyof T]: Frozen<T[Key]> }
