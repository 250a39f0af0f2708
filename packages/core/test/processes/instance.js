// One app instance, for the tests that need a process of its own.
import { serveCalls, sleep } from '@hotkeep/testkit'
import { Redis } from 'ioredis'
import { createHotCache } from '../../dist/index.js'
import { SHAPES } from './shapes.js'

let cache
let redis

function memory() {
  globalThis.gc()
  globalThis.gc()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}

/** An app has readers outside the lock too, and they keep the counter held. */
async function browse() {
  for (let read = 0; read < 12; read++) await redis.get('counter')
}

serveCalls({
  async start(port, options) {
    cache = createHotCache(new Redis({ port, host: '127.0.0.1' }), options)
    redis = cache.client
    await cache.ready()
  },
  stats: () => cache.stats(),
  get: (key) => redis.get(key),
  memory,

  async addUnderLock(times) {
    for (let done = 0; done < times; done++) {
      await browse()
      while (!(await redis.setnx('lock', 1))) await sleep(1)
      await redis.set('counter', Number(await redis.get('counter')) + 1)
      await redis.del('lock')
    }
  },

  async addUnderWatch(times) {
    for (let done = 0; done < times; ) {
      await browse()
      await redis.watch('counter')
      const value = Number(await redis.get('counter'))
      if (
        await redis
          .multi()
          .set('counter', value + 1)
          .exec()
      )
        done++
    }
  },

  /** Counts each key `reads` times, as reads of it do. */
  recordKeys(keys, reads) {
    for (let index = 0; index < keys; index++) {
      for (let read = 0; read < reads; read++) cache.record(`key:${index}`)
    }
  },

  /** Makes copies of `keys` values of one of the shapes in shapes.js, and reads each from its copy. */
  async holdShape(name, keys) {
    for (let index = 0; index < keys; index++) {
      for (const _ of ['miss', 'hit']) await SHAPES[name].read(cache, `value:${index}`, index)
    }
  },

  /** `padding` lengthens the key; `slice` cuts it out of a text of that length, as from a request's body. */
  async readKeys(prefix, keys, { padding = 0, slice = 0, command = 'get' } = {}) {
    for (let index = 0; index < keys; index++) {
      const name = `${prefix}${index}`.padEnd(padding, '.')
      for (let read = 0; read < 3; read++) {
        // Cut anew for each read, as each comes from a request of its own.
        const key = Buffer.from(name.padEnd(slice)).toString().slice(0, name.length)
        await (command === 'getOrLoad'
          ? cache.getOrLoad(key, () => index, { ttl: '1m' })
          : redis[command](key))
      }
    }
  },
})
