// decorators.test.ts compiles this under each kind of decorator, which checks its types too.
import { cached, type HotCache } from 'hotkeep'
import { Cacheable, Invalidates } from 'hotkeep/nestjs'

export class Prices {
  calls = 0
  constructor(
    readonly cache: HotCache,
    readonly shop: string,
  ) {}

  @cached((self: Prices) => self.cache, {
    ttl: '10m',
    key(id: number) {
      return `price:${this.shop}:${id}`
    },
    tags: (id) => [`product:${id}`],
  })
  async of(id: number) {
    return `${this.shop} ${id} ${++this.calls}`
  }
}

export function counter(cache: HotCache) {
  let calls = 0
  class Counter {
    @cached(cache, { ttl: '10m', key: (name: string) => `count:${name}` })
    async of(_name: string, _unkeyed?: boolean) {
      return ++calls
    }
  }
  return new Counter()
}

export function onGetter(cache: HotCache) {
  class Wrong {
    // @ts-expect-error: only an async method can be cached
    @cached(cache, { ttl: '10m', key: () => 'key' })
    get value() {
      return 1
    }
  }
  return Wrong
}

declare class Decimal {
  plus(other: number): Decimal
  toJSON(): string
}

declare class Money {
  private cents: number
  format(): string
}

declare module 'hotkeep' {
  interface CachedClasses {
    Money: Money
  }
}

declare class Author {
  id: number & { brand: 'id' }
  name?: string | null
  books: Book[]
}

declare class Book {
  readonly author: Author
  kind: 'novel' | 'poem'
  printedAt: Date
  extra: Json
}

type Json = string | number | boolean | null | Json[] | { [key: string]: Json }

interface Plain {
  byId: ReadonlyMap<number, Set<bigint>>
  pair: readonly [Buffer, RegExp?]
  list: readonly Money[]
  rest: Record<string, unknown>
  anything: object
}

declare const made: never
const KEYED = { ttl: '10m', key: () => 'key' } as const

export function resultTypes(cache: HotCache) {
  class Kept<Row, Entity extends { id: number }> {
    @cached(cache, KEYED) async plain(): Promise<Plain | undefined> {
      return made
    }
    @cached(cache, KEYED) async entities(): Promise<Map<string, Author[]>> {
      return made
    }
    @cached(cache, KEYED) async registered(): Promise<Money | null> {
      return made
    }
    @cached(cache, KEYED) async nothing(): Promise<void> {}
    @cached(cache, KEYED) async untyped() {
      return JSON.parse('1')
    }
    @cached(cache, KEYED) async unknown(): Promise<unknown> {
      return made
    }
    @cached(cache, KEYED) async generic<T, U extends Book>(one: T, other: U): Promise<[T, U]> {
      return [one, other]
    }
    @cached(cache, KEYED) async row(): Promise<Row> {
      return made
    }
    @cached(cache, KEYED) async page(): Promise<{
      rows: Row[]
      first: Entity | null
      some: Partial<Entity>
    }> {
      return made
    }
  }

  class Changed {
    // @ts-expect-error: a Decimal comes back as a string
    @cached(cache, KEYED) async price(): Promise<Decimal> {
      return made
    }
    // @ts-expect-error: so does one inside a row
    @cached(cache, KEYED) async rows(): Promise<{ price: Decimal | null }[] | undefined> {
      return made
    }
    // @ts-expect-error: a row loses its methods
    @cached(cache, KEYED) async record(): Promise<{ id: number; save(): void }> {
      return made
    }
  }
  return [Kept, Changed]
}

/** Nest's decorators are only experimental ones, so these are calls, which compile under both standards. */
export function nestResultTypes<Row>(
  kept: TypedPropertyDescriptor<(id: number) => Promise<Author | Money | null>>,
  generic: TypedPropertyDescriptor<() => Promise<Row[]>>,
  changed: TypedPropertyDescriptor<() => Promise<Decimal>>,
) {
  kept = Cacheable(KEYED)({}, 'find', kept)
  generic = Cacheable(KEYED)({}, 'find', generic)
  changed = Invalidates({ keys: 'key' })({}, 'save', changed)
  // @ts-expect-error: a Decimal comes back as a string
  changed = Cacheable(KEYED)({}, 'find', changed)
  return [kept, generic, changed]
}
