import { sleep, startCluster, until } from '@hotkeep/testkit'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { collect, eventually, RESP2, readLocally, setUpHolding } from '../fixture.js'
import { wrap } from './fixture.js'

const TTL = { ttl: '1m' }

async function namesOn(server) {
  const list = String(await server.command('client', 'list'))
  return [...list.matchAll(/ name=hotkeep:(\S+)/g)].map(([, name]) => name).sort()
}

describe('billing by command', () => {
  const total = async (plain) => Number(/total_commands_processed:(\d+)/.exec(await plain.info('stats'))[1])

  /** Resolves once Redis has run no command but our own question for that long. */
  function untilQuiet(plain, ms) {
    const isQuiet = async () => {
      const before = await total(plain)
      await sleep(ms)
      return (await total(plain)) === before + 1
    }
    return until(isQuiet, { timeout: 40_000, message: `${ms} ms with no command` })
  }

  test('idle instances send nothing for 10 s, with copies or without, and are right when they resume', {
    timeout: 90_000,
  }, async () => {
    const { plain, instance } = await setUpHolding()
    const caches = await Promise.all([instance(), instance({}, RESP2), instance()])
    const used = caches.slice(0, 2)
    await plain.mset('changed', 'old', 'same', 'same')
    for (const cache of used) {
      for (const key of ['changed', 'same']) await readLocally(cache, () => cache.client.get(key))
      await readLocally(cache, () => cache.getOrLoad('entry', () => 'entry', TTL))
    }
    await untilQuiet(plain, 10_000)
    for (const cache of caches) expect(cache.stats()).toMatchObject({ serving: true, reason: undefined })

    await plain.set('changed', 'new')
    for (const cache of used) {
      const { fills } = cache.stats()
      expect(await readLocally(cache, () => cache.client.get('changed'))).toBe('new')
      await eventually(() => expect(cache.explain('same').held).toBe(true))
      expect(cache.stats().fills - fills).toBeLessThanOrEqual(2)
    }
    await caches[2].invalidate('entry', { confirm: true })
    expect(await caches[0].get('entry')).toBe(undefined)
  })

  test('a SWAPDB during the pause is noticed before a copy is served again', {
    timeout: 60_000,
  }, async () => {
    const { plain, instance } = await setUpHolding()
    const cache = await instance()
    await plain.mset('a', 1, 'b', 1)
    for (const key of 'ab') await readLocally(cache, () => cache.client.get(key))
    await untilQuiet(plain, 1500)
    await plain.swapdb(0, 1)
    expect(await readLocally(cache, () => cache.client.get('a'))).toBe(null)
    expect(await cache.client.get('b')).toBe(null)
  })
})

describe('a server that closes idle connections', () => {
  /** Hits and entries only, until the caller's client has been closed and is back. */
  async function expectUnnoticed(client, cache) {
    await cache.ready()
    for (const key of 'abc') await readLocally(cache, () => cache.client.get(key))
    const events = ['suspended', 'error'].map((name) => collect(cache, name))
    const { localEntries } = cache.stats()
    let returns = 0
    // A Cluster's nodes are closed one by one, and it is ready again only if all were closed at once.
    client.on(client.isCluster ? '-node' : 'ready', () => returns++)
    for (let round = 0, roundsBack = 0; roundsBack < 10; round++, roundsBack += returns) {
      for (const key of client.status === 'ready' ? 'abc' : '') await cache.client.get(key)
      await cache.set('entry', round, TTL)
      await cache.invalidate(['x', 'y', 'z'])
      expect(cache.stats().localEntries).toBeGreaterThanOrEqual(localEntries)
      await sleep(20)
    }
    expect(events.flat().filter(({ reason }) => reason !== 'a heartbeat is late')).toEqual([])
    await readLocally(cache, () => cache.client.get('a'))
  }

  test.each([
    ['RESP3', {}],
    ['RESP2', RESP2],
  ])('goes unnoticed over %s', async (_, options) => {
    const { connect } = await setUpHolding({ args: ['--timeout', '1'] })
    const client = connect(options)
    await expectUnnoticed(client, wrap(client))
  })

  test('goes unnoticed on a Cluster', async () => {
    const cluster = await startCluster({ args: ['--timeout', '1'] })
    onTestFinished(() => cluster.stop())
    const client = cluster.client()
    await Promise.all([...'abc'].map((key) => client.get(key)))
    await expectUnnoticed(client, wrap(client))
  })

  test.each([
    ['a set', (cache) => cache.set('entry', 'new', TTL), 'new'],
    ['an invalidation', (cache) => cache.invalidate('entry'), undefined],
  ])('%s that crosses the closing of an idle connection is sent again', async (_, write, value) => {
    const { proxied, instance } = await setUpHolding()
    const { cache, link } = await proxied()
    await cache.set('entry', 'old', TTL)
    await sleep(1100)
    link('commands').cut()
    await write(cache)
    expect(await (await instance()).get('entry')).toBe(value)
  })

  test('a set that has run when its idle connection is cut is harmless the second time', async () => {
    const { proxied, instance } = await setUpHolding()
    const [{ cache, link }, other] = [await proxied(), await instance()]
    await cache.set('entry', 'old', TTL)
    await sleep(1100)
    const connection = link('commands')
    connection.holdReplies()
    const done = cache.set('entry', 'new', TTL)
    await until(async () => (await other.get('entry')) !== 'old')
    connection.cut()
    await done
    expect([await cache.get('entry'), await other.get('entry')]).toEqual(['new', 'new'])
  })

  test('a caller that comes back to another server loses its copies first', async () => {
    const [{ proxied, plain }, next] = [await setUpHolding(), await setUpHolding()]
    await Promise.all([plain.set('key', 'old'), next.plain.set('key', 'new')])
    const { cache, proxy, link } = await proxied({ maxStale: '1m' })
    await readLocally(cache, () => cache.client.get('key'))
    proxy.retarget(next.server.port)
    const read = new Promise((resolve) => cache.client.once('ready', () => resolve(cache.client.get('key'))))
    link('caller').cut()
    expect(await read).toBe('new')
    expect(await readLocally(cache, () => cache.client.get('key'))).toBe('new')
  })
})

describe('connections', () => {
  test('an instance has two, and a third once it uses entries', async () => {
    const { server, instance } = await setUpHolding()
    const cache = await instance()
    await eventually(async () => expect(await namesOn(server)).toEqual(['fleet:listen', 'link']))
    await cache.getOrLoad('key', () => 1, TTL)
    expect(await namesOn(server)).toEqual(['commands', 'fleet:listen', 'link'])
  })

  test.each([
    ['RESP3', {}],
    ['RESP2', RESP2],
  ])('at maxclients, entries use the link, over %s', async (_, options) => {
    const { plain, instance } = await setUpHolding()
    const [writer, cache] = [await instance(), await instance({ fleet: false }, options)]
    await writer.set('key', 'old', TTL)
    await plain.config('SET', 'maxclients', 1)
    await cache.invalidate(['key', 'other'])
    expect(await writer.peek('key')).toBe(undefined)
    const load = vi.fn(() => 'new')
    await readLocally(cache, () => cache.getOrLoad('key', load, { ...TTL, tags: ['tag'] }))
    expect([await writer.getOrLoad('key', load, TTL), load.mock.calls.length]).toEqual(['new', 1])
  })

  test('the first entry on a server that has gone silent waits 400 ms for it', async () => {
    const { proxied } = await setUpHolding()
    const { cache, proxy } = await proxied()
    const errors = collect(cache, 'error')
    proxy.silence()
    expect(await cache.getOrLoad('key', () => 'loaded', TTL)).toBe('loaded')
    expect(errors[0].message).toMatch(/no answer within 400 ms/)
  })
})

describe('stats() says what does not work', () => {
  test('while Redis is out of memory, and no longer once it is not', async () => {
    const { plain, instance } = await setUpHolding()
    const cache = await instance()
    await plain.config('SET', 'maxmemory', 1)
    expect(await cache.getOrLoad('key', () => 1, TTL)).toBe(1)
    expect(cache.stats().reason).toMatch(/entries.*OOM/)
    await plain.config('SET', 'maxmemory', 0)
    await cache.getOrLoad('other', () => 1, TTL)
    await eventually(() =>
      expect(cache.stats()).toMatchObject({ reason: undefined, entryProblem: undefined }),
    )
  })

  test('while it cannot register', async () => {
    const { plain, instance } = await setUpHolding()
    await plain.config('SET', 'maxmemory', 1)
    expect((await instance()).stats().reason).toMatch(/cannot register \(.*OOM/)
  })

  test('while every fill is refused', async () => {
    const { plain, instance } = await setUpHolding()
    const cache = await instance()
    await plain.acl('SETUSER', 'default', '-pttl')
    await cache.client.get('a')
    await eventually(() =>
      expect(cache.stats()).toMatchObject({
        serving: false,
        reason: expect.stringMatching(/refuses fills.*pttl/),
      }),
    )
    await plain.acl('SETUSER', 'default', '+pttl')
    await readLocally(cache, () => cache.client.get('b'))
    await eventually(() => expect(cache.stats()).toMatchObject({ serving: true, reason: undefined }))
  })
})

describe('a change that tracking does not announce', () => {
  const grow = ['bits', 'OVERFLOW', 'FAIL', 'INCRBY', 'u2', 800, 9]

  test.each([
    ['a BITFIELD that fails', (client) => client.bitfield(...grow)],
    [
      'the same in a transaction',
      (client) =>
        client
          .multi()
          .bitfield(...grow)
          .exec(),
    ],
  ])('reaches other instances: %s', async (_, write) => {
    const { plain, instance } = await setUpHolding()
    const [writer, reader] = [await instance({ rules: [] }), await instance({ maxStale: '1m' })]
    await plain.set('bits', 'x')
    await readLocally(reader, () => reader.client.strlen('bits'))
    await write(writer.client)
    await eventually(async () => expect(await reader.client.strlen('bits')).toBe(101))
  })

  // Only Valkey has the command. A write that fails may have run, so any server shows that the copies go.
  test('CLUSTER FLUSHSLOT drops the copies everywhere', async () => {
    const { instance } = await setUpHolding()
    const caches = [await instance({ maxStale: '1m' }), await instance({ maxStale: '1m' })]
    for (const cache of caches) await readLocally(cache, () => cache.client.get('key'))
    await caches[0].client.cluster('FLUSHSLOT', 1).catch(() => {})
    expect(caches[0].stats().localEntries).toBe(0)
    await until(() => caches[1].stats().localEntries === 0)
  })
})

test('when 60 slots move, only their copies go, and no link is replaced', { timeout: 60_000 }, async () => {
  const cluster = await startCluster()
  onTestFinished(() => cluster.stop())
  const cache = wrap(cluster.client())
  const [from, to] = cluster.masters
  const keys = Array.from({ length: 600 }, (_, id) => `key:${id}`)
  const plain = cluster.client()
  await Promise.all(keys.map((key) => plain.set(key, 'old')))
  const moved = keys.filter((key) => cluster.nodeOf(key) === from).slice(0, 60)
  const slots = moved.map((key) => cluster.slotOf(key))
  const stayed = keys.filter((key) => !slots.includes(cluster.slotOf(key)))
  const readAll = (some) => Promise.all(some.map((key) => cache.client.get(key)))
  const links = () =>
    Promise.all(
      cluster.masters.map(
        async (node) => /id=\d+(?=.*name=hotkeep:link)/.exec(await node.command('client', 'list'))[0],
      ),
    )
  await cache.ready()
  await readLocally(cache, () => readAll(keys))
  const before = await links()

  let isMoving = true
  const moving = cluster.moveSlot(slots, to).finally(() => (isMoving = false))
  while (isMoving) await Promise.all([readAll([...moved, stayed[0]]), sleep(10)])
  await moving
  await Promise.all(moved.map((key) => plain.set(key, 'new')))
  await eventually(async () => expect(new Set(await readAll(moved))).toEqual(new Set(['new'])))
  await readLocally(cache, () => readAll(moved))
  await eventually(() => expect(stayed.filter((key) => !cache.explain(key).held)).toEqual([]))
  expect(await links()).toEqual(before)
})
