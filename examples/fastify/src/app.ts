import Fastify, { type FastifyInstance } from 'fastify'
import { createHotCache } from 'hotkeep'
import { Redis } from 'ioredis'
import { Pool } from 'pg'

export interface Product {
  id: number
  name: string
  price: number
}

const whole = { type: 'integer', minimum: 0, maximum: 2 ** 31 - 1 }
const params = { type: 'object', properties: { id: whole } }
const body = { type: 'object', required: ['price'], properties: { price: whole } }

export function buildApp(redisUrl: string, databaseUrl: string): FastifyInstance {
  const db = new Pool({ connectionString: databaseUrl })
  const redis = new Redis(redisUrl)
  const cache = createHotCache(redis, { app: 'shop' })
  const app = Fastify()
  let queries = 0

  async function findProduct(id: number): Promise<Product | undefined> {
    queries++
    return (await db.query<Product>('SELECT id, name, price FROM products WHERE id = $1', [id])).rows[0]
  }

  app.get<{ Params: { id: number } }>('/products/:id', { schema: { params } }, async (request, reply) => {
    const { id } = request.params
    const product = await cache.getOrLoad(`product:${id}`, () => findProduct(id), { ttl: '10m' })
    return product ?? reply.callNotFound()
  })

  app.patch<{ Params: { id: number }; Body: { price: number } }>(
    '/products/:id',
    { schema: { params, body } },
    async (request, reply) => {
      const { id } = request.params
      const { rowCount } = await cache.invalidateAfter(`product:${id}`, () =>
        db.query('UPDATE products SET price = $2 WHERE id = $1', [id, request.body.price]),
      )
      return rowCount ? reply.code(204).send() : reply.callNotFound()
    },
  )

  app.get('/stats', () => ({ queries, localHits: cache.stats().localHits }))

  // An idle connection that the database drops is an event, which would end the process if nothing listened.
  db.on('error', (error) => app.log.warn(error))
  app.addHook('onClose', async () => {
    await cache.close()
    redis.disconnect()
    await db.end()
  })
  return app
}
