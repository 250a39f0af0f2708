// Only Nest's types are imported. From version 12 it is an ES module, which this CommonJS package could not require
// under Jest, nor on Node 20.19 in an app that imports it further down.
import type { DynamicModule, FactoryProvider, OnApplicationShutdown } from '@nestjs/common'
import { checkFunction, checkObject } from '../base/check.js'
import { HotkeepError, OptionError } from '../base/errors.js'
import { createHotCache, HotCache } from '../cache.js'
import { type Client, isClient } from '../driver/client.js'
import { type InvalidateOptions, parseInvalidateOptions } from '../entries/options.js'
import { cachedCall, type WrapOptions } from '../entries/wrap.js'
import type { HotCacheOptions } from '../options.js'
import { type ExperimentalCacheDecorator, type MetadataApi, replaceMethod } from './decorators.js'

export { HotCache }

/** The options of `createHotCache`, and the client to wrap. */
export interface HotkeepModuleOptions extends HotCacheOptions {
  /**
   * A function is called once for each Nest app, unless a test overrides `HotCache`, and the module closes the client
   * that it makes. A client that is given as it is stays open.
   */
  client: Client | (() => ClosableClient)
}

export interface HotkeepModuleAsyncOptions extends Pick<DynamicModule, 'imports'> {
  inject?: FactoryProvider['inject']
  useFactory(...injected: never[]): HotkeepModuleOptions | Promise<HotkeepModuleOptions>
}

type ClosableClient = Client & { quit(): Promise<unknown>; disconnect(): void }

/** The clients that the module has made, by their caches. */
const clients = new WeakMap<object, ClosableClient>()

/** A global module that provides `HotCache`. */
export class HotkeepModule implements OnApplicationShutdown {
  declare private readonly hotkeepCache: HotCache

  static forRoot(options: HotkeepModuleOptions): DynamicModule {
    return HotkeepModule.forRootAsync({ useFactory: () => options })
  }

  static forRootAsync(options: HotkeepModuleAsyncOptions): DynamicModule {
    checkObject(options, 'the options of forRootAsync', ['imports', 'inject', 'useFactory'])
    const { imports = [], inject = [], useFactory } = options
    checkFunction(useFactory, 'useFactory')
    async function create(...injected: never[]) {
      const { client, ...rest } = await useFactory(...injected)
      if (typeof client !== 'function') return createHotCache(client, rest)
      const own = client()
      try {
        const cache = createHotCache(own, rest)
        clients.set(cache, own)
        return cache
      } catch (error) {
        if (isClient(own)) own.disconnect()
        throw error
      }
    }
    injectCache(HotkeepModule)
    const providers = [{ provide: HotCache, inject, useFactory: create }]
    return { module: HotkeepModule, global: true, imports, providers, exports: [HotCache] }
  }

  /** Nest calls this after it has closed its server, and for a global module after all others. */
  async onApplicationShutdown(): Promise<void> {
    await this.hotkeepCache.close()
    const client = clients.get(this.hotkeepCache)
    // A QUIT lets the commands in flight finish, but would wait for as long as Redis is down.
    if (client?.status === 'ready') await client.quit().catch(() => {})
    else client?.disconnect()
  }
}

/** The options of `invalidateAfter`. `keys` and `tags` may be functions of the call's arguments. */
export interface InvalidatesOptions<Args extends unknown[], This = unknown> extends InvalidateOptions {
  keys?: Names | ((this: This, ...args: Args) => Names) | undefined
  tags?: Names | ((this: This, ...args: Args) => Names) | undefined
}

type Names = string | readonly string[]

type Decorator = <Method extends (...args: never) => Promise<unknown>>(
  prototype: object,
  name: string | symbol,
  descriptor: TypedPropertyDescriptor<Method>,
) => TypedPropertyDescriptor<Method>

/** Caches the results of a provider's or a controller's async method, as `cache.wrap` does for a function. */
export function Cacheable<Args extends unknown[], This = unknown>(
  options: WrapOptions<Args, This>,
): ExperimentalCacheDecorator<never> {
  const decorate = decorator('Cacheable', (method, cacheOf) => cachedCall(cacheOf, method, options))
  return decorate as ExperimentalCacheDecorator<never>
}

/** Runs an async method as the write of `cache.invalidateAfter`. */
export function Invalidates<Args extends unknown[], This = unknown>(
  options: InvalidatesOptions<Args, This>,
): Decorator {
  parseInvalidateOptions(options, ['keys', 'tags'])
  if (options?.keys === undefined && options?.tags === undefined) {
    throw new OptionError('the options of @Invalidates', 'an object with keys or tags', options)
  }
  const { keys = [], tags = [], ...rest } = options
  return decorator(
    'Invalidates',
    (method: (...args: Args) => unknown, cacheOf) =>
      async function (this: This, ...args: Args) {
        const list = (names: typeof keys) =>
          [typeof names === 'function' ? names.apply(this, args) : names].flat()
        const write = () => method.apply(this, args)
        return cacheOf(this).invalidateAfter(list(keys), write, { ...rest, tags: list(tags) })
      },
  )
}

/** The property into which Nest injects the cache, so that each app's instances use that app's. */
const INJECTED = 'hotkeepCache'
/** Where Nest's `@Inject` lists the properties of a class. */
const PROPERTIES = 'self:properties_metadata'

function injectCache(Class: object): void {
  const reflect = Reflect as unknown as MetadataApi
  const known = (reflect.getMetadata(PROPERTIES, Class) ?? []) as { key: unknown }[]
  const others = known.filter(({ key }) => key !== INJECTED)
  reflect.defineMetadata(PROPERTIES, [...others, { key: INJECTED, type: HotCache }], Class)
}

function decorator(
  title: string,
  replace: (method: never, cacheOf: (self: unknown) => HotCache) => object,
): Decorator {
  return (prototype, name, descriptor) => {
    function cacheOf(self: unknown): HotCache {
      const cache = (self as { [INJECTED]?: HotCache } | undefined)?.[INJECTED]
      if (cache) return cache
      const method = `${prototype.constructor.name}.${String(name)}`
      throw new HotkeepError(
        'INVALID_OPTION',
        `${method} has @${title}, so call it on an instance that Nest has finished making from its class`,
      )
    }
    const value = replaceMethod(title, descriptor?.value, (method) => replace(method, cacheOf))
    injectCache(prototype.constructor)
    return { ...descriptor, value }
  }
}
