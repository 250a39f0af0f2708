import { checkFunction } from '../base/check.js'
import type { Cached, Frozen } from '../codec/cached.js'
import { cachedCall, type Reader, type WrapOptions } from '../entries/wrap.js'

type AsyncMethod<This> = (this: This, ...args: never) => Promise<unknown>

/**
 * A decorator cannot change its method's type, so it refuses a method whose result the cache would change. This is
 * `unknown` for such a method, and otherwise `never`. Every known type is assignable to its `Frozen`, so that test
 * only leaves this unresolved, and so matching nothing, where the result depends on a class's type parameter.
 */
type IfChanged<Method> = Method extends (...args: never) => Promise<infer Value>
  ? [Value] extends [Frozen<Value>]
    ? [Cached<Value>] extends [Value]
      ? never
      : unknown
    : never
  : never

/** No method is assignable to this, so the compiler prints it with its message. */
interface CompileError<Message> {
  message: Message
}

type ResultChanges =
  'The cache would turn this result into plain data. Return plain data, or register its classes in CachedClasses'

/** A decorator that caches an async method, under `experimentalDecorators`. */
export interface ExperimentalCacheDecorator<This> {
  <Method extends AsyncMethod<This>>(
    prototype: object & IfChanged<Method>,
    name: string | symbol,
    descriptor: TypedPropertyDescriptor<Method>,
  ): CompileError<ResultChanges>
  <Method extends AsyncMethod<This>>(
    prototype: object,
    name: string | symbol,
    descriptor: TypedPropertyDescriptor<Method>,
  ): TypedPropertyDescriptor<Method>
}

/** A decorator of async methods, both as the standard has it and under `experimentalDecorators`. */
export interface AsyncMethodDecorator<This> extends ExperimentalCacheDecorator<This> {
  <Method extends AsyncMethod<This>>(
    method: Method & IfChanged<Method>,
    context: ClassMethodDecoratorContext<This>,
  ): CompileError<ResultChanges>
  <Method extends AsyncMethod<This>>(method: Method, context: ClassMethodDecoratorContext<This>): Method
}

/** What reflect-metadata adds to `Reflect`, where an app has loaded it. */
export interface MetadataApi {
  getMetadata(key: unknown, target: object): unknown
  getOwnMetadataKeys?(target: object): unknown[]
  getOwnMetadata(key: unknown, target: object): unknown
  defineMetadata(key: unknown, value: unknown, target: object): void
}

/**
 * Wraps a method with `replace`, and copies the original's name and metadata to the result. Frameworks keep
 * routes and guards on the function itself, so the order of its decorators would matter otherwise.
 */
export function replaceMethod<Method extends object>(
  decorator: string,
  method: Method | undefined,
  replace: (method: never) => object,
): Method {
  const original = checkFunction(method as Method & { name: string }, `the method under @${decorator}`)
  const replacement = Object.defineProperty(replace(original as never), 'name', { value: original.name })
  const reflect = Reflect as unknown as MetadataApi
  for (const key of reflect.getOwnMetadataKeys?.(original) ?? []) {
    reflect.defineMetadata(key, reflect.getOwnMetadata(key, original), replacement)
  }
  return replacement as Method
}

/**
 * Caches an async method's results. `cache` is a cache, or a function that finds one on the instance. A decorator
 * cannot change the method's type, so it compiles only if that returns plain data or registered classes.
 */
export function cached<This, Args extends unknown[]>(
  cache: Reader | ((self: This) => Reader),
  options: WrapOptions<Args, This>,
): AsyncMethodDecorator<This> {
  const cacheOf = typeof cache === 'function' ? cache : () => cache
  const replace = (method?: object) =>
    replaceMethod('cached', method, (target) => cachedCall(cacheOf, target, options))
  // A standard decorator gets a context where an experimental one gets the member's name.
  return ((target: object, context: { kind: string } | string | symbol, descriptor?: PropertyDescriptor) =>
    typeof context === 'object'
      ? replace(context.kind === 'method' ? target : undefined)
      : { ...descriptor, value: replace(descriptor?.value) }) as AsyncMethodDecorator<This>
}
