// Begins a cache's life inside a request, and then makes each kind of background work happen outside it.
import { once } from 'node:events'
import { createRequire } from 'node:module'
import { serveCalls, until } from '@hotkeep/testkit'
import { requests, watchRequests } from './requests.js'

const EVENTS = ['hot', 'cooled', 'serving', 'suspended']
const require = createRequire(import.meta.url)

serveCalls({
  /** `step` is the one that happens in the request. Gives the work that ran in its context. */
  async run(step, name, options) {
    const { Redis } = require(name)
    const [client, admin] = [new Redis({ ...options, lazyConnect: true }), new Redis(options)]
    const watch = watchRequests()
    const during = (current, work) => (current === step ? requests.run('request', work) : work())
    const counts = Object.fromEntries([...EVENTS, 'keepFresh'].map((work) => [work, 0]))
    function count(work) {
      counts[work]++
      watch.note(work)
    }

    // Unlike import(), this evaluates the module in its caller's context.
    const { createHotCache } = during('imported', () => require('../../../dist/index.js'))
    if (step !== 'connected') await client.connect()
    const rules = [
      { match: 'brief', threshold: 2, window: '100ms' },
      { match: '*', threshold: 1, window: '1m' },
    ]
    const cache = during('made', () => createHotCache(client, { rules, maxStale: '600ms' }))
    for (const event of EVENTS) cache.on(event, () => count(event))
    await during('connected', () => {
      const connected = client.status === 'ready' ? undefined : once(client, 'ready')
      const read = cache.client.get('first')
      return Promise.all([connected, read])
    })
    // The caller's own connection does belong to the request that opened it.
    if (step === 'connected') watch.forget('a new connection')
    await cache.ready()
    await during('first used', async () => {
      function load(keys) {
        count('keepFresh')
        return keys.map(() => 'loaded')
      }
      cache.keepFresh('fresh', load, { ttl: '1s', every: '100ms' })
      for (let read = 0; read < 10; read++)
        await Promise.all([cache.client.get('k'), cache.client.get('brief')])
    })
    await cache.sync()

    watch.watchWrites()
    const { audits } = cache.stats()
    await until(async () => (await cache.client.get('k')) === null && cache.stats().audits > audits)
    await until(() => counts.hot > 0 && counts.cooled > 0 && counts.keepFresh > 1)
    const { serving } = counts
    for (const [, id] of (await admin.client('LIST')).matchAll(/^id=(\d+) .* name=hotkeep:/gm)) {
      await admin.client('KILL', 'ID', id)
    }
    await until(() => counts.suspended > 0 && counts.serving > serving)
    return watch.stop()
  },
})
