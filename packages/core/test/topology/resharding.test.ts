import { sleep, startCluster, until } from '@hotkeep/testkit'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { eventually } from '../fixture.js'
import { join, linkedPorts, PATIENT, VARIANTS } from './fleet.js'

let group
beforeAll(async () => {
  group = await startCluster()
})
afterAll(() => group?.stop())

const otherThan = (node) => group.masters.find((master) => master !== node)
const idOf = (node) => node.command('cluster', 'myid')

/** Leaves the key's slot half moved, so that its old owner sends whoever asks for a missing key on. */
async function beginMigration(key) {
  const [slot, from] = [group.slotOf(key), group.nodeOf(key)]
  const to = otherThan(from)
  await to.command('cluster', 'setslot', slot, 'importing', await idOf(from))
  await from.command('cluster', 'setslot', slot, 'migrating', await idOf(to))
  return () => group.moveSlot(slot, to)
}

describe('a held missing key that is created on another node, which Redis does not announce', () => {
  test('is seen within maxStale', async () => {
    const fleet = await Promise.all(VARIANTS.map((variant) => join(group, variant)))
    for (const one of fleet) expect(await one.local('late')).toBe(null)
    const finish = await beginMigration('late')
    await group.client().set('late', 'here')
    // The promise is about time: the default maxStale.
    await sleep(1000)
    for (const one of fleet) expect(await one.redis.get('late')).toBe('here')
    await finish()
    for (const one of fleet) await one.untilLocal('late', 'here')
  })

  test('is seen at once under a lock, and after sync()', async () => {
    const [locker, syncer] = [await join(group, { cache: PATIENT }), await join(group, { cache: PATIENT })]
    for (const one of [locker, syncer]) expect(await one.local('counter')).toBe(null)
    const finish = await beginMigration('counter')
    await group.client().set('counter', 1)
    expect(await locker.redis.set('lock', 'mine', 'NX')).toBe('OK')
    expect(await locker.redis.get('counter')).toBe('1')
    await syncer.cache.sync()
    expect(await syncer.redis.get('counter')).toBe('1')
    await finish()
  })
})

test('under load, slots move and a node comes and goes, and no update is lost', {
  timeout: 180_000,
}, async () => {
  // A short window, so that a key which was write-hot under the load is soon held again.
  const rules = [{ match: '*', threshold: 1, window: '1s' }]
  const fleet = await Promise.all(
    // With autopipelining, ioredis 5 itself fails some commands while slots move.
    VARIANTS.map((variant, index) =>
      join(group, { ...variant, client: { enableAutoPipelining: index < 2 }, cache: { rules } }),
    ),
  )
  const keys = ['n0', 'n1', 'n2', 'n3']
  const added = Object.fromEntries(keys.map((key) => [key, 0]))
  let running = true
  async function work({ redis }, turn) {
    for (; running; turn++) {
      const key = keys[turn % keys.length]
      for (const other of keys) for (let reads = 0; reads < 5; reads++) await redis.get(other)
      if (await redis.set(`lock:${key}`, 1, 'NX')) {
        await redis.set(key, Number(await redis.get(key)) + 1)
        added[key]++
        await redis.del(`lock:${key}`)
      }
      await sleep(10)
    }
  }
  const progress = () => {
    const before = { ...added }
    return until(() => keys.every((key) => added[key] > before[key] + 1), { timeout: 45_000 })
  }
  const workers = Promise.all(fleet.map(work))
  const slots = keys.flatMap((key) => [group.slotOf(key), group.slotOf(`lock:${key}`)])
  let node
  try {
    await progress()
    node = await group.addNode()
    await group.moveSlot(slots, node)
    await progress()
    for (const one of fleet) await until(() => linkedPorts(one).includes(node.port))
    await group.moveSlot(slots, otherThan(node))
    await progress()
  } finally {
    running = false
    await workers
  }
  await group.removeNode(node)

  const ports = group.masters.map(({ port }) => port).sort()
  for (const one of fleet) {
    for (const key of keys) await one.untilLocal(key, `${added[key]}`)
    await eventually(() => expect([linkedPorts(one), one.cache.stats().links.length]).toEqual([ports, 3]))
  }
})

test.each(VARIANTS)(
  'entries work in a half-moved slot, with autopipelining and a keyPrefix: $title',
  async (variant) => {
    const { cache } = await join(group, {
      ...variant,
      client: { enableAutoPipelining: true, keyPrefix: 'app:' },
    })
    const key = `{${variant.title}}`
    const finish = await beginMigration(key)
    const read = (value) => cache.getOrLoad(key, () => value, { ttl: '1m' })
    await cache.set(key, 'set', { ttl: '1m' })
    expect(await read('unused')).toBe('set')
    await cache.invalidate(key)
    expect(await read('loaded')).toBe('loaded')
    await finish()
    expect(await group.nodeOf(key).command('exists', `app:hk:default:${key}`)).toBe(1)
  },
)

test.each(VARIANTS)("a pipeline's write stays pending while it is redirected: $title", async (variant) => {
  const { cache, redis, local } = await join(group, { ...variant, cache: PATIENT })
  const key = `redirected ${variant.title}`
  expect(await local(key)).toBe(null)
  const from = group.nodeOf(key)
  const finish = await beginMigration(key)
  const to = otherThan(from)
  await to.command('client', 'pause', 60_000, 'write')
  const written = redis.pipeline().set(key, 'new').exec()
  try {
    await until(async () => /blocked_clients:[1-9]/.test(await to.command('info', 'clients')))
    expect(cache.explain(key).reason).toBe('a write to it is pending')
  } finally {
    await to.command('client', 'unpause')
  }
  expect(await written).toEqual([[null, 'OK']])
  await finish()
  expect(await local(key)).toBe('new')
})

test('a keyPrefix with a hash tag follows its one slot', async () => {
  const one = await join(group, { client: { keyPrefix: '{shop}:' } })
  await one.redis.set('k', 'old')
  expect(await one.local('k')).toBe('old')
  await group.moveSlot(group.slotOf('{shop}'), otherThan(group.nodeOf('{shop}')))
  await one.untilLocal('k', 'old')
  await group.nodeOf('{shop}').command('set', '{shop}:k', 'new')
  await one.untilLocal('k', 'new')
})
