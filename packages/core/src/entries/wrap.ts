import { checkFunction } from '../base/check.js'

import {
  type InvalidateOptions,
  type Loader,
  type LoadOptions,
  parseSettings,
  STANDING_OPTIONS,
} from './options.js'

export interface WrapOptions<Args extends unknown[], This = unknown>
  extends Omit<LoadOptions, 'signal' | 'tags'> {
  /** The entry's key for these arguments. It must tell apart all calls whose results differ. */
  key(this: This, ...args: Args): string
  tags?: readonly string[] | ((this: This, ...args: Args) => readonly string[]) | undefined
}

export interface Wrapped<Args extends unknown[], Value> {
  (...args: Args): Promise<Value>
  key(...args: Args): string
  invalidate(...args: Args): Promise<void>
}

/** What wrapping needs of a cache. */
export interface Reader {
  getOrLoad(key: string, loader: Loader<unknown>, options: LoadOptions): Promise<unknown>
  invalidate(key: string, options?: InvalidateOptions): Promise<void>
}

function cachedCall<This, Args extends unknown[]>(
  cacheOf: (self: This) => Reader,
  target: (this: This, ...args: Args) => unknown,
  options: WrapOptions<Args, This>,
): (this: This, ...args: Args) => Promise<unknown> {
  checkFunction(target, 'the function to cache')
  parseSettings(options, [...STANDING_OPTIONS, 'key'])
  const { key, tags, ...rest } = options
  checkFunction(key, 'key')
  const fixed = typeof tags === 'function' ? undefined : { ...rest, tags }
  return function (...args) {
    try {
      const settings = fixed ?? { ...rest, tags: () => (tags as () => string[]).apply(this, args as never) }
      return cacheOf(this).getOrLoad(key.apply(this, args), () => target.apply(this, args), settings)
    } catch (error) {
      return Promise.reject(error)
    }
  }
}

export function wrap<Args extends unknown[], Value>(
  cache: Reader,
  target: (...args: Args) => unknown,
  options: WrapOptions<Args>,
): Wrapped<Args, Value> {
  const call = cachedCall(() => cache, target, options) as (...args: Args) => Promise<Value>
  const key = (...args: Args) => options.key(...args)
  return Object.assign(call, { key, invalidate: async (...args: Args) => cache.invalidate(key(...args)) })
}

/**
 * A standard (not `experimentalDecorators`) decorator that caches an async method's results. `cache` is
 * a cache, or a function that finds one on the instance. A decorator cannot change the method's type, so
 * declare it to return plain data or registered classes.
 */
export function cached<This, Args extends unknown[]>(
  cache: Reader | ((self: This) => Reader),
  options: WrapOptions<Args, This>,
) {
  return <Method extends (this: This, ...args: never) => Promise<unknown>>(
    method: Method,
    _context: ClassMethodDecoratorContext<This>,
  ): Method => {
    checkFunction(method, 'what @cached decorates (it is a standard decorator, for methods)')
    const cacheOf = typeof cache === 'function' ? cache : () => cache
    return cachedCall(cacheOf, method as never, options) as unknown as Method
  }
}
