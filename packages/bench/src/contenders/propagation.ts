// Both ends of each contender are in one process, on connections of their own, so that one clock times them.
import { once } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { createHotCache } from 'hotkeep'
import { Redis } from 'ioredis'
import type { Workload } from '../harness/suite.js'

/** Writes go round many keys, or the one key would be write-hot and no longer held. */
const KEYS = 64

const keyAt = (index: number) => `changing:${index % KEYS}`

/** From a write on one instance until a read on another, which held the old value, returns the new one. */
export async function freshRead({ url }: { url: string }): Promise<Workload> {
  const instance = () => createHotCache(new Redis(url), { rules: [{ match: '*' }] })
  const [writer, reader] = [instance(), instance()]
  await Promise.all([writer.ready(), reader.ready()])
  const read = (index: number) => reader.client.get(keyAt(index))
  return {
    // It makes little garbage, or the collections would fall into the timed part. The hits keep the key from being write-hot.
    async beforeOperation(index) {
      while (!reader.explain(keyAt(index)).held) await read(index)
      for (let hit = 0; hit < 12; hit++) await read(index)
    },
    async operation(index) {
      // An old value is tried again after one turn of the event loop, and then after each round trip: with few
      // cores, a spinning reader keeps Redis off the CPU for a whole time slice, as the bare message's waiter never does.
      await writer.client.set(keyAt(index), index)
      let value = await read(index)
      for (let tries = 0; value !== String(index); tries++) {
        await (tries === 0 ? setImmediate() : writer.client.ping())
        value = await read(index)
      }
      return value
    },
    expected: String,
  }
}

export async function bareMessage({ url }: { url: string }): Promise<Workload> {
  const [publisher, subscriber] = [new Redis(url), new Redis(url)]
  await subscriber.subscribe('bare')
  return {
    async operation(index) {
      const [[, message]] = await Promise.all([
        once(subscriber, 'message'),
        publisher.publish('bare', `${index}`),
      ])
      return message
    },
    expected: String,
  }
}
