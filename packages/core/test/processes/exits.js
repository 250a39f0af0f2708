// Uses a cache, then ends it in the given way. The process must then exit by itself.
import { Redis } from 'ioredis'
import { createHotCache } from '../../dist/index.js'

const [port, way] = process.argv.slice(2)
const client = new Redis({ port: Number(port), host: '127.0.0.1' })
const cache = createHotCache(client, { rules: [{ match: '*', threshold: 1 }] })
if (way !== 'close at once') {
  await cache.ready()
  while (cache.stats().localHits === 0) await cache.client.get('k')
}
if (way === 'exit') {
  for (const key of ['first', 'second', 'third']) cache.client.set(key, 'written')
  process.exit()
}
if (way === 'quit') await cache.client.quit()
else {
  await cache.close()
  console.log(await cache.client.ping())
  // Nothing but the cache's own sockets and timers could keep the process alive now.
  client.stream.unref()
}
