// The names that the manual's snippets use without declaring them. None is `any`, which would hide errors.
import type { MeterProvider } from '@opentelemetry/api'
import type * as hotkeep from 'hotkeep'
import type { FlashSale } from 'hotkeep/patterns'
import type { Difference, ReconcileReport } from 'hotkeep-cdc'
import type { RunningDetector } from 'hotkeep-detector'
import type * as ioredis from 'ioredis'
import type { Pool } from 'pg'
import type { Logger } from 'pino'
import type { Registry } from 'prom-client'

declare global {
  // What an earlier snippet on the page has imported or made.
  const createHotCache: typeof hotkeep.createHotCache
  const cached: typeof hotkeep.cached
  const Redis: typeof ioredis.Redis
  const cache: hotkeep.HotCache
  const redis: ioredis.Redis
  const detector: RunningDetector
  const sale: FlashSale

  // The reader's own app.
  interface User {
    id: number
    name: string
  }
  interface Product {
    id: number
    price: number
  }
  class Point {
    x: number
    y: number
  }
  class Money {
    constructor(cents: bigint)
    cents: bigint
  }
  const db: Pick<Pool, 'query'> & {
    user(id: number, signal?: AbortSignal): Promise<User>
    product(id: number): Promise<Product | undefined>
    productsById(ids: readonly number[]): Promise<Map<number, Product>>
    allProductIds(): AsyncIterable<number>
    popularKeys(): AsyncIterable<string>
    save(row: User | Product): Promise<void>
  }
  const billing: {
    charge(id: number, options: { fencingToken: number; signal: AbortSignal }): Promise<string>
  }
  const log: Record<'info' | 'warn' | 'error', (fields: object, message: string) => void>
  const logger: Logger
  const signal: AbortSignal
  const registry: Registry
  const provider: MeterProvider
  const url: string
  const fleetUrl: string
  const address: string
  const id: number
  const userId: string
  const user: User
  const product: Product
  const item: string
  const events: string[]
  function loadMany(keys: readonly string[]): Promise<Map<string, Product>>
  function onDifference(difference: Difference): void
  function onProgress(progress: Partial<ReconcileReport>): void
  function sleep(ms: number): Promise<void>
  class TooManyRequests extends Error {}
}
