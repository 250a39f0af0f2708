import { startRedis, until } from '@hotkeep/testkit'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { flashSale } from '../../src/patterns/index.js'
import { code, owned, range, useRedis } from './fixture.js'

const redis = useRedis()
const LOST = { won: false }
const won = (position) => ({ won: true, position })

/** An answer that is ready before the event loop turns has not come from Redis. */
const localAnswer = (sale, user) =>
  until(async () => {
    const answer = sale.enter(user)
    const local = await Promise.race([answer, Promise.resolve()])
    await answer
    return local
  })

test('200,000 users from 4 processes, with duplicates and lost replies, give exactly 500 winners', async () => {
  const sale = flashSale(redis.client(), 'crowd')
  await sale.open({ stock: 500 })
  const { proxy } = await redis.proxied()
  const children = range(4).map(() => redis.spawn(proxy.url))
  await Promise.all(children.map((child) => child.call('ready')))
  const armed = proxy.connections.slice(1)
  for (const connection of armed) connection.loseNextReply()
  const calls = await redis.scriptCalls()

  // Neighbours overlap in all but their first 50 users, so some winners enter through two processes.
  const shares = [
    [0, 100_000],
    [50, 99_950],
    [100_000, 100_000],
    [100_050, 99_950],
  ]
  const told = (
    await Promise.all(children.map((child, at) => child.call('crowd', 'crowd', ...shares[at])))
  ).flat()
  const winners = await sale.winners()
  expect(armed.map(({ open }) => open)).toEqual([false, false, false, false])
  expect([winners.length, new Set(winners).size]).toEqual([500, 500])
  expect(new Set(told.map(([user]) => user))).toEqual(new Set(winners))
  for (const [user, ...positions] of told) expect(positions).toEqual(Array(2).fill(winners.indexOf(user) + 1))
  expect((await redis.scriptCalls()) - calls).toBeLessThan(10_000)
}, 600_000)

test("a turn's entries share a call, in order, and opening again changes nothing", async () => {
  const sale = flashSale(redis.client(), 'turn')
  expect(await sale.open({ stock: 3 })).toBe(true)
  const calls = await redis.scriptCalls()
  const users = [7, '7', '__proto__', 'a"\\\0😀', 'late']
  expect(await Promise.all(users.map((user) => sale.enter(user)))).toEqual([
    won(1),
    won(1),
    won(2),
    won(3),
    LOST,
  ])
  expect(await redis.scriptCalls()).toBe(calls + 1)
  expect(await sale.open({ stock: 100 })).toBe(false)
  expect([await sale.status(), await sale.winners()]).toEqual([{ stock: 3, left: 0 }, users.slice(1, 4)])
})

test("a sold-out instance answers by itself, and knows every other instance's winners", async () => {
  const [here, there] = [flashSale(redis.client(), 'large'), flashSale(redis.client(), 'large')]
  await there.open({ stock: 2500 })
  await Promise.all(range(2500).map((user) => there.enter(user)))
  expect(await localAnswer(here, 2499)).toEqual(won(2500))
  expect(await localAnswer(here, 'late')).toEqual(LOST)
  expect(await here.winners()).toEqual(range(2500).map(String))
})

test('every instance knows of a restock, a return and a new sale by the time that it resolves', async () => {
  const [here, there] = [flashSale(redis.client(), 'back'), flashSale(redis.client(), 'back')]
  await there.open({ stock: 1 })
  await there.enter('ann')
  expect(await localAnswer(here, 'bob')).toEqual(LOST)
  await there.restock(1)
  expect(await here.enter('bob')).toEqual(won(2))

  expect(await localAnswer(here, 'ann')).toEqual(won(1))
  expect(await there.giveBack('ann')).toBe(true)
  expect([await here.enter('ann'), await here.enter('cy')]).toEqual([LOST, won(3)])
  expect([await localAnswer(here, 'ann'), await here.winners()]).toEqual([LOST, ['bob', 'cy']])

  await there.remove()
  await expect(here.enter('bob')).rejects.toMatchObject(code('SALE_NOT_OPEN'))
  await there.open({ stock: 1 })
  expect([await here.enter('ann'), await localAnswer(here, 'bob')]).toEqual([won(1), LOST])
})

test('nobody wins a new place while another instance would say that they lost', async () => {
  const [here, there] = [flashSale(redis.client(), 'race'), flashSale(redis.client(), 'race')]
  await there.open({ stock: 0 })
  await localAnswer(here, 'ann')
  const restocking = there.restock(1)
  await until(async () => (await there.enter('ann')).won)
  expect(await here.enter('ann')).toEqual(won(1))
  await restocking
})

test('an instance follows Redis when a failover has undone a win', async () => {
  const client = redis.client()
  const [here, there] = [flashSale(client, 'undone'), flashSale(client, 'undone')]
  await there.open({ stock: 1 })
  const before = await client.dumpBuffer('hk:@sale:1:{undone}')
  await there.enter('ann')
  expect(await localAnswer(here, 'ann')).toEqual(won(1))
  await client.restore('hk:@sale:1:{undone}', 0, before, 'REPLACE')
  await there.enter('bob')
  await until(async () => (await localAnswer(here, 'bob')).won)
  expect(await localAnswer(here, 'ann')).toEqual(LOST)
})

test('an open whose write is resent says that it opened the sale', async () => {
  const { proxy, client } = await redis.proxied()
  await flashSale(client, 'scripts-loaded').open({ stock: 1 })
  const [connection] = proxy.connections
  connection.holdReplies()
  const opening = flashSale(client, 'resent').open({ stock: 1 })
  // The first reply is about the server, and the second is that of the write.
  await until(() => connection.heldBytes > 0)
  connection.release()
  connection.loseNextReply()
  expect([await opening, connection.open]).toEqual([true, false])
})

test('a sale that may have been evicted is not opened again, by any process', async () => {
  const server = await owned(
    startRedis({ args: ['--maxmemory', '1gb', '--maxmemory-policy', 'allkeys-lru'] }),
  )
  const newHandle = () => flashSale(server.client(), 'evicted')
  const sale = newHandle()
  expect(await sale.open({ stock: 1 })).toBe(true)
  await sale.enter('ann')
  await server.command('config', 'set', 'maxmemory', '1')
  await until(async () => (await server.command('dbsize')) === 0)
  await server.command('config', 'set', 'maxmemory', '1gb')

  const refusal = { code: 'SALE_LOST', message: expect.stringMatching(/allkeys-.*evenIfLost/) }
  for (const handle of [sale, newHandle()])
    await expect(handle.open({ stock: 1 })).rejects.toMatchObject(refusal)
  await expect(sale.enter('bob')).rejects.toMatchObject(code('SALE_NOT_OPEN'))

  expect(await sale.open({ stock: 1, evenIfLost: true })).toBe(true)
  expect(await newHandle().open({ stock: 1 })).toBe(false)
  await sale.remove()
  expect(await sale.open({ stock: 1 })).toBe(true)

  // A sale has no TTL, so a volatile-* policy cannot have evicted it.
  await server.command('config', 'set', 'maxmemory-policy', 'volatile-lru')
  expect(await flashSale(server.client(), 'other').open({ stock: 1 })).toBe(true)
})

test('a handle does not reopen a sale that a restart has lost, but does one that was deleted', async () => {
  const server = await owned(startRedis())
  const sale = flashSale(
    server.client().on('error', () => {}),
    'restarted',
  )
  await sale.open({ stock: 1 })
  await flashSale(server.client(), 'restarted').remove()
  expect(await sale.open({ stock: 1 })).toBe(true)
  await server.command('flushall')
  expect(await sale.open({ stock: 1 })).toBe(true)

  await server.kill()
  await server.restart()
  for (const _ of range(2)) await expect(sale.open({ stock: 1 })).rejects.toMatchObject(code('SALE_LOST'))
  expect(await sale.open({ stock: 1, evenIfLost: true })).toBe(true)
})

test('a winner is handed out again until acknowledged or given back', async () => {
  const sale = flashSale(redis.client(), 'queue')
  await sale.open({ stock: 5 })
  await Promise.all(['ann', 'bob', 'cy'].map((user) => sale.enter(user)))
  expect(await sale.take({ count: 5, retryAfter: '20ms' })).toHaveLength(3)
  expect([await sale.ack('ann'), await sale.giveBack('bob')]).toEqual([true, true])
  expect(await until(async () => (await sale.take({ count: 5, retryAfter: '1h' })).at(0))).toEqual({
    userId: 'cy',
    position: 3,
  })
  expect(await sale.take()).toEqual([])
})

test('winners keep their order and their text, in turns of any size', async () => {
  const client = redis.client()
  const turns = fc.array(fc.oneof(fc.constantFrom(1, 31, 32, 64), fc.nat(100)), { maxLength: 6 })
  let run = 0
  const agrees = async (sizes, text) => {
    const sale = flashSale(client, `turns-${run++}`)
    await sale.open({ stock: 1000 })
    const users = []
    for (const size of sizes) {
      const turn = range(size).map((at) => `${text}:${users.length + at}`)
      await Promise.all([...turn, ...turn].map((user) => sale.enter(user)))
      users.push(...turn)
    }
    expect(await sale.winners()).toEqual(users)
    expect(await sale.take({ count: 1000 })).toEqual(
      users.map((userId, at) => ({ userId, position: at + 1 })),
    )
  }
  await fc.assert(fc.asyncProperty(turns, fc.string({ unit: 'binary' }), agrees), { seed: 8, numRuns: 40 })
})

test('any run of steps agrees with a model', async () => {
  const client = redis.client()
  const step = fc.tuple(
    fc.constantFrom('enter', 'enter', 'giveBack', 'take', 'ack'),
    fc.constantFrom(...'abcdef'),
  )
  let run = 0
  const agrees = async (steps) => {
    const sale = flashSale(client, `model-${run++}`)
    await sale.open({ stock: 7 })
    const arrived = []
    const [returned, taken, acked] = [new Set(), new Set(), new Set()]
    const holders = () => arrived.filter((user) => !returned.has(user))
    for (const [name, user] of steps) {
      if (name === 'enter' && !arrived.includes(user)) arrived.push(user)
      const holds = holders().includes(user)
      if (name === 'enter') {
        expect(await sale.enter(user)).toEqual(holds ? won(arrived.indexOf(user) + 1) : LOST)
      } else if (name === 'giveBack') {
        expect(await sale.giveBack(user)).toBe(holds)
        if (holds) returned.add(user)
      } else if (name === 'ack') {
        expect(await sale.ack(user)).toBe(holds && taken.has(user) && !acked.has(user))
        if (taken.has(user)) acked.add(user)
      } else {
        const next = holders()
          .filter((user) => !taken.has(user))
          .slice(0, 2)
        expect((await sale.take({ count: 2, retryAfter: '1h' })).map(({ userId }) => userId)).toEqual(next)
        for (const user of next) taken.add(user)
      }
    }
    expect([await sale.winners(), (await sale.status()).left]).toEqual([holders(), 7 - holders().length])
  }
  await fc.assert(fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), agrees), {
    seed: 8,
    numRuns: 50,
  })
})

test('bad arguments and a missing sale are refused by name', async () => {
  const sale = flashSale(redis.client(), 'bad')
  for (const call of [sale.enter('a'), sale.winners(), sale.take(), sale.ack('a'), sale.restock(1)].map(
    (call) => call.catch((error) => error),
  )) {
    expect(await call).toMatchObject(code('SALE_NOT_OPEN'))
  }
  await expect(sale.open({ stock: -1 })).rejects.toThrow('stock must be')
  await sale.open({ stock: 1_000_000 })
  await expect(sale.restock(1)).rejects.toThrow('within 1000000')
  for (const user of [undefined, '', {}, 1.5, '\udc00', 'x'.repeat(513)]) {
    await expect(sale.enter(user)).rejects.toThrow('userId must be')
  }
  expect(await sale.status()).toEqual({ stock: 1_000_000, left: 1_000_000 })
})
