// Each trial puts one kind of load on a new client, and gives one figure that depends little on the machine.
import { setImmediate } from 'node:timers/promises'
import { sleep, until } from '@hotkeep/testkit'
import type { Redis } from 'ioredis'
import { check } from '../../harness/checks.js'
import { percentile } from '../../harness/statistics.js'
import { range, wrong } from '../page.js'
import type { Store } from '../store.js'
import { arrivalsDuring } from './meter.js'

export interface Scene {
  store: Store
  /** Another client, which has no link between it and Redis. */
  other: Redis
  /** `full`, or a few in a quick run. */
  repeats(full: number): number
}

export type Trial = (scene: Scene) => Promise<number>

/** Long enough for a client's reads in the background to reach Redis, so that they are counted. */
const SETTLE_MS = 100

const atOnce = <T>(callers: number, call: () => Promise<T>) => Promise.all(range(callers).map(call))

/** Counts a second run of `work`, after a first in which the client has learnt the load. */
async function onceWarm(other: Redis, work: () => Promise<unknown>) {
  await work()
  return arrivalsDuring(other, work)
}

async function heat(read: () => Promise<unknown>): Promise<void> {
  for (const _ of range(5)) await Promise.all([atOnce(20, read), sleep(SETTLE_MS / 2)])
}

export const crowd: Trial = async ({ store, other }) => {
  await other.set('hot:crowd', 'value')
  const { reads } = await arrivalsDuring(other, async () => {
    for (const value of await atOnce(2000, () => store.get('hot:crowd'))) check(value, 'value')
    await sleep(SETTLE_MS)
  })
  return reads
}

export const hashUnderWrites: Trial = async ({ store, other, repeats }) => {
  const writes = repeats(20)
  let version = 0
  let isWriting = true
  const read = async () => Number((await store.hgetall('hot:hash')).version)
  async function caller(): Promise<void> {
    while (isWriting) {
      const seen = await read()
      if (!(seen <= version)) wrong('the hot hash', seen)
      await setImmediate()
    }
  }
  async function write(): Promise<void> {
    for (const _ of range(writes)) {
      await other.hset('hot:hash', { version: ++version })
      await sleep(100)
    }
  }
  await other.hset('hot:hash', { version, name: 'A product on sale' })
  await heat(read)
  const writing = onceWarm(other, write).finally(() => {
    isWriting = false
  })
  const [{ reads }] = await Promise.all([writing, atOnce(200, caller)])
  await until(async () => (await read()) === version, { message: 'the last write of the hot hash' })
  return reads / writes
}

/** The reads for each change are fixed, as otherwise a faster client or machine would show a smaller share. */
export const changingCounter: Trial = async ({ store, other, repeats }) => {
  const [changes, callers, readsEach] = [repeats(200), 40, 10]
  let count = 0
  async function caller(): Promise<void> {
    for (const _ of range(readsEach)) {
      const seen = await store.get('hot:counter')
      if (!(Number(seen) >= 1 && Number(seen) <= count)) wrong('the counter', seen)
      await setImmediate()
    }
  }
  const { reads } = await onceWarm(other, async () => {
    for (const _ of range(changes)) {
      count = await other.incr('hot:counter')
      await Promise.all([atOnce(callers, caller), sleep(5)])
    }
  })
  const isCurrent = async () => (await store.get('hot:counter')) === String(count)
  await until(isCurrent, { message: 'the last change of the counter' })
  return (100 * reads) / (changes * callers * readsEach)
}

export const hotPipeline: Trial = async ({ store, other, repeats }) => {
  const pipelines = repeats(500)
  const keys = range(16).map((id) => `hot:${id}`)
  const hashes = keys.map((key) => ({ key }))
  await Promise.all(hashes.map((hash) => other.hset(hash.key, hash)))
  const read = async () => check(await store.hgetallEach(keys), hashes)
  await heat(read)
  const { reads } = await onceWarm(other, async () => {
    for (const _ of range(pipelines)) await read()
  })
  return (100 * reads) / (pipelines * keys.length)
}

/** Redis cannot count round trips, so this is the time over that of a write, which takes exactly one. */
export const scriptThenRead: Trial = async ({ store, other, repeats }) => {
  async function medianMs(work: () => Promise<unknown>): Promise<number> {
    const times: number[] = []
    for (const _ of range(repeats(50))) {
      const began = performance.now()
      await work()
      times.push(performance.now() - began)
    }
    return percentile(times, 0.5)
  }
  const read = async () => check(await store.get('hot:menu'), 'menu')
  await other.set('hot:menu', 'menu')
  const roundTrip = await medianMs(() => store.set('elsewhere', 'value'))
  await heat(read)
  return Math.round((await medianMs(() => store.limitByScript('limit:1').then(read))) / roundTrip)
}

/** One caller goes round ten keys, writing and then reading each. Plain ioredis sends one command for each call. */
export function mix(sets: number, gets: number): Trial {
  return async ({ store, other, repeats }) => {
    const visits = repeats(Math.ceil(4000 / (sets + gets)))
    let version = 0
    const { commands } = await onceWarm(other, async () => {
      for (const visit of range(visits)) {
        const key = `hot:${visit % 10}`
        for (const _ of range(sets)) await store.set(key, String(++version))
        for (const _ of range(gets)) check(await store.get(key), String(version))
      }
    })
    return commands / (visits * (sets + gets))
  }
}
