import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { seededRandom, zipf } from '@hotkeep/testkit'
import { inThousands } from '../contenders/local.js'
import { cpuMs } from '../harness/usage.js'
import { keyOf, type Product, productOf } from './products.js'
import { NO_REDIS, STORES, type Store } from './stores.js'

export const ZIPF_EXPONENT = 0.99
export const REQUESTS_PER_WRITE = 100

export interface ServiceParams {
  label: keyof typeof STORES | typeof NO_REDIS
  /** Of Redis, or of the link to it. */
  port: number
  products: number
}

async function storeOf({ label, port }: ServiceParams): Promise<Store> {
  if (label !== NO_REDIS) return STORES[label]({ host: '127.0.0.1', port })
  const written = new Map<string, Product>()
  return {
    read: (key) => written.get(key) ?? productOf(key, 0),
    write: (product) => written.set(product.key, product),
  }
}

/** Stores every product in the contender's own format. It has a process of its own, so the service starts cold. */
export async function stocker(params: ServiceParams) {
  const store = await storeOf(params)
  const keys = Array.from({ length: params.products }, (_, id) => keyOf(id))
  return { stock: () => inThousands(keys, (key) => store.write(productOf(key, 0))) }
}

/**
 * Each request reads or writes one product. The service draws the key, from one seeded sequence for all
 * contenders, so that the load generator need not build requests.
 */
export async function service(params: ServiceParams) {
  const store = await storeOf(params)
  const draw = zipf(params.products, ZIPF_EXPONENT, seededRandom(6))
  /** By product: the last version whose write has been confirmed. */
  const confirmed = new Uint32Array(params.products)
  let [requests, versions, staleReads] = [0, 0, 0]

  async function answer(id: number): Promise<Product> {
    if (++requests % REQUESTS_PER_WRITE === 0) {
      const product = productOf(keyOf(id), ++versions)
      await store.write(product)
      confirmed[id] = Math.max(confirmed[id] as number, product.version)
      return product
    }
    const least = confirmed[id] as number
    const product = (await store.read(keyOf(id))) as Product
    if (product.version < least) staleReads++
    return product
  }

  const server = createServer(async (_request, response) => {
    const id = draw()
    try {
      response.end(`${keyOf(id)} ${JSON.stringify(await answer(id))}`)
    } catch (error) {
      response.writeHead(500).end(String(error))
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    usage: () => ({ staleReads, cpuMs: cpuMs() }),
  }
}
