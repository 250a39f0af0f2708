// The app as it was before hotkeep. Nothing here changes.
import type { Redis } from 'ioredis'

export async function productPage(redis: Redis, session: string, id: number): Promise<string> {
  const [user, product] = await Promise.all([redis.get(`session:${session}`), redis.hgetall(`product:${id}`)])
  return `Hello ${user}, the ${product.name} costs ${product.price}.`
}
