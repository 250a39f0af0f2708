// Adopts hotkeep in a running app, a step at a time, through the API that the dashboard uses.
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startRedis, until } from '@hotkeep/testkit'
import { createHotCache } from 'hotkeep'
import { type HotKeyView, startDetector } from 'hotkeep-detector'
import { Redis } from 'ioredis'
import { productPage } from './shop.js'

const server = await startRedis()
await server.command('hset', 'product:42', 'name', 'teapot', 'price', '199')
await server.command('set', 'session:s1', 'Ada')
const stateDir = await mkdtemp(join(tmpdir(), 'hotkeep-adopt-'))
const detector = await startDetector({ redis: server.url, port: 0, stateDir })

async function api(method: string, path: string, body?: object): Promise<unknown> {
  const response = await fetch(`${detector.url}/api/apps/shop/${path}`, {
    method,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })
  if (!response.ok) throw new Error(await response.text())
  return response.json()
}

// The only change to the app: it was `const redis = new Redis(url)`.
const cache = createHotCache(new Redis(server.url), { app: 'shop', mode: 'observe' })
const redis = cache.client
const crowd = () => Promise.all(Array.from({ length: 50 }, () => productPage(redis, 's1', 42)))
console.log('1. Observe: the client is wrapped, and every read still goes to Redis.')

const keys = await until(async () => {
  await crowd()
  const { keys } = (await api('GET', 'hot-keys')) as { keys: HotKeyView[] }
  return keys.length === 2 && keys
})
console.log('2. Read the dashboard. These keys are hot:')
for (const { key, reads } of keys) console.log(`     ${key}, ${Math.round(reads)} reads a second`)

await api('POST', 'rules', { match: 'product:*' })
await until(async () => (await crowd()) && cache.explain('product:42').rule)
console.log(
  `3. Add a rule for product:*, and none for sessions. Local hits so far: ${cache.stats().localHits}`,
)

await api('PUT', 'mode', { mode: 'serve' })
const explained = await until(async () => {
  await crowd()
  const product = cache.explain('product:42')
  return product.held && [product, cache.explain('session:s1')]
})
console.log('4. Serve, with no restart:')
for (const { key, held } of explained) console.log(`     ${key} comes from ${held ? 'memory' : 'Redis'}`)

await server.command('hset', 'product:42', 'price', '149')
await until(async () => (await productPage(redis, 's1', 42)).includes('149'))
console.log(`A client that knows nothing of hotkeep cuts the price: ${await productPage(redis, 's1', 42)}`)

await Promise.all([cache.close(), detector.close()])
redis.disconnect()
await Promise.all([server.stop(), rm(stateDir, { recursive: true })])
