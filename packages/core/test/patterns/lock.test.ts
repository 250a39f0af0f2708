import { AsyncLocalStorage } from 'node:async_hooks'
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { until } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { createHotCache } from '../../src/index.js'
import { withLock } from '../../src/patterns/index.js'
import { block } from '../fixture.js'
import { code, gate, hold, range, useRedis } from './fixture.js'

const redis = useRedis()
const tokenOf = ({ token }) => token
const keyOf = (name) => `hk:@lock:1:{${name}}`
const queued = (name, count) =>
  until(async () => String(await redis.server.command('get', keyOf(name))).split('=').length - 1 === count)

test('8 processes x 1,000 increments give 8,000, under tokens that rise', async () => {
  const children = range(8).map((index) => redis.spawn(undefined, ...(index % 2 ? ['cache'] : [])))
  await Promise.all(children.map((child) => child.call('ready')))
  const turns = await Promise.all(
    children.map((child, index) => child.call('incrementByLock', 'sum', 1000, 1 + index)),
  )
  expect(await redis.server.command('get', 'sum')).toBe('8000')
  const tokens = turns
    .flat()
    .sort(([a], [b]) => a - b)
    .map(([, token]) => token)
  expect(tokens.every((token, at) => Number.isSafeInteger(token) && token > (tokens[at - 1] ?? 0))).toBe(true)
}, 600_000)

test('the result or error is passed on, and the lock is then free', async () => {
  const [client, other] = [redis.client(), redis.client()]
  expect(await withLock(client, 'result', () => 7)).toBe(7)
  await expect(withLock(client, 'result', () => Promise.reject(new Error('mine')))).rejects.toThrow('mine')
  expect(await withLock(other, 'result', () => 'free', { wait: '0ms' })).toBe('free')
})

test("callers run in order, each in its own async context, whatever the others' TTL or fate", async () => {
  const client = redis.client()
  const context = new AsyncLocalStorage()
  const seen = []
  const fn = (index) => () => {
    seen.push([index, context.getStore()])
    if (index % 7 === 0) throw new Error('mine')
  }
  const options = (index) => ({ ttl: index % 50 ? '10s' : '20s' })
  await Promise.allSettled(
    range(300).map((index) => context.run(index, withLock, client, 'order', fn(index), options(index))),
  )
  expect(seen).toEqual(range(300).map((index) => [index, index]))
})

test('clients get the lock in order of arrival, each told by a message', async () => {
  const { release } = await hold(redis.client(), 'fair')
  const order = []
  const waits = []
  for (const index of range(4)) {
    waits.push(withLock(redis.client(), 'fair', () => order.push(index)))
    await queued('fair', index + 1)
  }
  const published = await redis.server.calls('publish')
  await release()
  await Promise.all(waits)
  expect(order).toEqual(range(4))
  expect(await redis.server.calls('publish')).toBeGreaterThanOrEqual(published + 4)
})

/** A waiter behind a proxy, once it is in the queue and listening. */
async function listeningWaiter(name, options) {
  const { proxy, client } = await redis.proxied()
  const waiting = hold(client, name, options)
  const subscriber = await until(() => proxy.find(({ sent }) => sent.includes('subscribe')))
  const [channel] = await until(() => subscriber.sent.match(/hk:@lock:\S+/))
  await until(async () => (await redis.server.command('pubsub', 'numsub', channel))[1] === 1)
  return { proxy, subscriber, waiting }
}

test('a release makes the first waiter the owner in the same step', async () => {
  const { release } = await hold(redis.client(), 'straight')
  const { proxy, waiting } = await listeningWaiter('straight')
  proxy.silence()
  await release()
  const [, , owner, queue] = (await redis.server.command('get', keyOf('straight'))).split(' ')
  expect([proxy.connections[0].sent.includes(owner), owner.includes('.'), queue]).toEqual([true, true, ''])
  proxy.heal()
  await (await waiting).release()
})

test('a message about an earlier grant is not taken for a new one', async () => {
  const first = await hold(redis.client(), 'stale')
  const { proxy, subscriber, waiting } = await listeningWaiter('stale')
  proxy.connections[0].holdRequests()
  subscriber.holdReplies()
  await first.release()
  await redis.server.command('del', keyOf('stale'))
  const second = await hold(redis.client(), 'stale')
  proxy.connections[0].release()
  await queued('stale', 1)
  const before = await redis.server.command('get', keyOf('stale'))
  subscriber.release()
  await until(async () => (await redis.server.command('get', keyOf('stale'))) !== before)
  await second.release()
  const { lock, release } = await waiting
  expect(lock.token).toBeGreaterThan(second.lock.token)
  await release()
})

test('a busy client does not starve another', async () => {
  const client = redis.client()
  let stop = false
  const loops = range(5).map(async () => {
    while (!stop) await withLock(client, 'busy', () => {})
  })
  expect(await withLock(redis.client(), 'busy', () => (stop = true))).toBe(true)
  await Promise.all(loops)
})

test('a thousand waiters ask Redis about once a second, time out, and leave nothing behind', async () => {
  const { release } = await hold(redis.client(), 'quiet', { ttl: '1h' })
  const client = redis.client()
  const [calls, start] = [await redis.scriptCalls(), performance.now()]
  const results = await Promise.allSettled(
    range(1000).map(() => withLock(client, 'quiet', tokenOf, { wait: '1s' })),
  )
  expect(new Set(results.map(({ reason }) => reason?.code))).toEqual(new Set(['LOCK_TIMEOUT']))
  await queued('quiet', 0)
  expect((await redis.scriptCalls()) - calls).toBeLessThan(6 + (performance.now() - start) / 1000)
  await release()
})

test("wait: '0ms' tries once, from this client or another", async () => {
  const client = redis.client()
  const { release } = await hold(client, 'try')
  for (const asker of [client, redis.client()]) {
    await expect(withLock(asker, 'try', tokenOf, { wait: '0ms' })).rejects.toMatchObject(code('LOCK_TIMEOUT'))
  }
  await queued('try', 0)
  await release()
})

test("wait: '0ms' rejects with the cause while Redis is down or silent, whatever the TTL", async () => {
  const { proxy, client } = await redis.proxied({ maxRetriesPerRequest: null, retryStrategy: () => 500 })
  const tryOnce = () => withLock(client, 'down', tokenOf, { wait: '0ms', ttl: '1d' })
  proxy.silence()
  for (const _ of range(2)) await expect(tryOnce()).rejects.toThrow('Redis did not answer')
  proxy.cut()
  await until(() => client.status === 'reconnecting')
  await expect(tryOnce()).rejects.toThrow('Redis is not connected')
  proxy.heal()
  expect(await withLock(client, 'down', () => 'mine')).toBe('mine')
})

test('the lock is extended while the function runs', async () => {
  const client = redis.client()
  const { lock, release } = await hold(client, 'long', { ttl: '4s' })
  const expiry = async () => Number((await client.get(keyOf('long'))).split(' ')[1])
  const first = await expiry()
  await until(async () => (await expiry()) > first + 4000)
  await expect(withLock(redis.client(), 'long', tokenOf, { wait: '0ms' })).rejects.toMatchObject(
    code('LOCK_TIMEOUT'),
  )
  expect(lock.signal.aborted).toBe(false)
  await release()
})

test('a killed holder and a killed waiter block others only until they expire', async () => {
  const [holder, waiter] = [redis.spawn(), redis.spawn()]
  await waiter.call('ready')
  const token = await holder.call('holdForever', 'killed', '3s')
  waiter.call('holdForever', 'killed', '1h').catch(() => {})
  await queued('killed', 1)
  await waiter.kill()
  await holder.kill()
  expect(Number((await redis.server.command('get', keyOf('killed'))).split(' ')[1])).toBeLessThanOrEqual(
    Date.now() + 3000,
  )
  expect(await withLock(redis.client(), 'killed', tokenOf)).toBeGreaterThan(token)
})

test('after a flush tokens still rise, and the old holder is told and cannot release the new one', async () => {
  const client = redis.client()
  const old = await hold(client, 'flushed', { ttl: '2s' })
  await client.flushall()
  const next = await hold(redis.client(), 'flushed')
  expect(next.lock.token).toBeGreaterThan(old.lock.token)
  await until(() => old.lock.signal.aborted)
  expect(old.lock.signal.reason).toMatchObject(code('LOCK_LOST'))
  await expect(old.release()).rejects.toMatchObject(code('LOCK_LOST'))
  await expect(withLock(client, 'flushed', tokenOf, { wait: '0ms' })).rejects.toMatchObject(
    code('LOCK_TIMEOUT'),
  )
  await next.release()
})

test.each([
  ['nobody', () => {}],
  ['another client', (name) => withLock(redis.client(), name, tokenOf)],
])('a holder that finishes before its next extension is told of a loss to %s', async (name, intrude) => {
  const client = redis.client()
  const lose = () => client.del(keyOf(name)).then(() => intrude(name))
  await expect(withLock(client, name, lose, { ttl: '1h' })).rejects.toMatchObject(code('LOCK_LOST'))

  // With a caller waiting behind it, the release travels with the next request.
  const first = withLock(client, name, lose, { ttl: '1h' })
  const second = withLock(client, name, () => 'mine', { ttl: '2h' })
  await expect(first).rejects.toMatchObject(code('LOCK_LOST'))
  expect(await second).toBe('mine')
})

test.each([
  ['kept', () => {}, undefined],
  ['lost', (client) => void client.del(keyOf('passed-lost')), 'LOCK_LOST'],
])('a holder that passes a %s lock on is told so while the next one runs', async (name, work, expected) => {
  const client = redis.client()
  const done = gate()
  const first = withLock(client, `passed-${name}`, () => work(client), { ttl: '1h' })
  const second = withLock(client, `passed-${name}`, () => done.opened, { ttl: '1h' })
  expect(await first.catch((error) => error.code)).toBe(expected)
  done.open()
  await Promise.allSettled([second])
})

test('a release that is resent after another has taken the lock is no loss', async () => {
  const { proxy, client } = await redis.proxied()
  const { release } = await hold(client, 'resent', { ttl: '1h' })
  proxy.connections[0].holdReplies()
  const released = release()
  await withLock(redis.client(), 'resent', tokenOf)
  proxy.connections[0].cut()
  await expect(released).resolves.toBeUndefined()
})

test('tokens rise across flushes at full speed, and when the clock is behind the last one', async () => {
  const client = redis.client()
  const tokens = []
  for (const _ of range(20)) {
    tokens.push(...(await Promise.all(range(100).map(() => withLock(client, 'fast', tokenOf)))))
    await client.del(keyOf('fast'))
  }
  expect(tokens.every((token, at) => token > (tokens[at - 1] ?? 0))).toBe(true)
  await client.set(keyOf('fast'), `${tokens[0] + 1e12} 0 - `)
  expect(await withLock(client, 'fast', tokenOf)).toBe(tokens[0] + 1e12 + 1)
})

test('a holder that is cut off is told before another gets the lock', async () => {
  const { proxy, client } = await redis.proxied()
  const { lock, release } = await hold(client, 'cut', { ttl: '1s' })
  proxy.silence()
  expect(await withLock(redis.client(), 'cut', () => lock.signal.aborted)).toBe(true)
  await expect(release()).rejects.toMatchObject(code('LOCK_LOST'))
  await expect(withLock(client, 'cut', tokenOf, { wait: '50ms' })).rejects.toMatchObject(code('LOCK_TIMEOUT'))
})

test('a function that blocks the event loop past the TTL has lost the lock', async () => {
  let aborted
  const look = (lock) => (aborted = lock.signal.aborted)
  for (const then of [() => {}, look]) {
    const blocking = (lock) => {
      block(250)
      then(lock)
    }
    await expect(withLock(redis.client(), 'blocked', blocking, { ttl: '200ms' })).rejects.toMatchObject(
      code('LOCK_LOST'),
    )
  }
  expect(aborted).toBe(true)
})

test('a grant whose reply comes after it has expired is not used', async () => {
  const { proxy, client } = await redis.proxied()
  proxy.connections[0].holdReplies()
  const late = withLock(client, 'late', tokenOf, { ttl: '1s' })
  await until(() => proxy.connections[0].heldBytes > 0)
  const { lock, release } = await hold(redis.client(), 'late')
  proxy.heal()
  await queued('late', 1)
  await release()
  expect(await late).toBeGreaterThan(lock.token)
})

test('a waiter gets the lock where an ACL forbids channels', async () => {
  await redis.server.command('acl', 'setuser', 'mute', 'on', '>secret', '~*', 'resetchannels', '+@all')
  const connect = () => redis.client({ username: 'mute', password: 'secret' })
  const { release } = await hold(connect(), 'mute')
  const waiting = withLock(connect(), 'mute', () => 'mine')
  await queued('mute', 1)
  await release()
  expect(await waiting).toBe('mine')
})

test("a waiter's subscription is replaced when it is cut", async () => {
  const { proxy, client } = await redis.proxied()
  const { release } = await hold(redis.client(), 'subscriber')
  const waiting = withLock(client, 'subscriber', () => 'mine')
  const subscriber = () => proxy.find(({ sent }) => sent.includes('subscribe'))
  ;(await until(subscriber)).cut()
  await until(subscriber)
  await release()
  expect(await waiting).toBe('mine')
  client.disconnect()
  await once(client, 'end')
  await until(() => !subscriber())
})

test('through cache.client, a holder sees what the last one wrote by another client', async () => {
  const { proxy, client } = await redis.proxied()
  const cache = createHotCache(client, { rules: [{ match: 'guarded', threshold: 1 }] })
  onTestFinished(() => cache.close())
  await cache.ready()
  const other = redis.client()
  await other.set('guarded', 0)
  await until(async () => (await cache.client.get('guarded')) && cache.stats().localHits > 0)
  for (const connection of proxy.connections.slice(1)) connection.delay(20)
  const increment = async () => other.set('guarded', Number(await cache.client.get('guarded')) + 1)
  await Promise.all(range(10).map(() => withLock(cache.client, 'guarded', increment)))
  expect(await other.get('guarded')).toBe('10')
})

test.each(['quit', 'disconnect'])('no pattern keeps the process alive after %s', async (how) => {
  const script = fileURLToPath(new URL('./exits.js', import.meta.url))
  const { stdout } = await promisify(execFile)(process.execPath, [script, redis.server.url, how], {
    timeout: 40_000,
  })
  expect(stdout).toContain('Connection is closed')
})

test('bad arguments are refused by name', async () => {
  const client = redis.client()
  await expect(withLock({}, 'a', tokenOf)).rejects.toThrow('the client must be')
  await expect(withLock(client, '', tokenOf)).rejects.toThrow('name must be')
  await expect(withLock(client, '\ud800', tokenOf)).rejects.toThrow('name must be')
  await expect(withLock(client, 'a', {})).rejects.toThrow('fn must be')
  await expect(withLock(client, 'a', tokenOf, { ttl: 10 })).rejects.toThrow('ttl must be')
  await expect(withLock(client, 'a', tokenOf, { timeout: '1s' })).rejects.toThrow('no option "timeout"')
})
