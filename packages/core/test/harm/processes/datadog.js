// An app under dd-trace, which has to be set up before ioredis is loaded. Its settings come from the environment.
import { createRequire } from 'node:module'

const require = createRequire(import.meta.url)
const tracer = require('dd-trace').init({ flushInterval: 0 })
const [name, settings] = process.argv.slice(2)
// dd-trace knows a package by the name that it is required by, so an alias is resolved to the real name first.
const { Redis } = createRequire(require.resolve(name))(require(`${name}/package.json`).name)
const { serveCalls, until } = await import('@hotkeep/testkit')
const { createHotCache } = await import('../../../dist/index.js')

const options = JSON.parse(settings)
const cache = createHotCache(new Redis(options.client), options.cache)

serveCalls({
  /** Reads in one span, so that a miss on a stalled machine is its child, and any root trace is hotkeep's own. */
  async hitWhileAudited() {
    await cache.ready()
    await until(async () => (await cache.client.get('k')) === null && cache.stats().localHits > 0)
    await tracer.trace('hits', async () => {
      const { audits } = cache.stats()
      await cache.client.echo('traced')
      await until(async () => (await cache.client.get('k')) === null && cache.stats().audits > audits + 1)
    })
  },
})
