import { startSentinel, until } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { withLock } from '../../src/patterns/index.js'
import { code, hold } from './fixture.js'

const TTL = { ttl: '16s' }
const AT_ONCE = { wait: '0ms' }

test('a Sentinel failover keeps a replicated lock, and grants any other again under a higher token', async () => {
  const group = await startSentinel()
  onTestFinished(() => group.stop())
  const { master, replica } = group
  const expiryOn = async (server, name) =>
    Number((await server.command('get', `hk:@lock:1:{${name}}`))?.split(' ')[1])
  const client = group.client()
  const kept = await hold(client, 'kept', { ttl: '1h' })
  await until(() => expiryOn(replica, 'kept'))

  // The replica hears no more, and the sentinels cannot demote the master, which goes on answering.
  await master.command('acl', 'setuser', 'default', '-psync', '-sync', '-slaveof', '-replicaof')
  await master.command('client', 'kill', 'type', 'replica')
  const [lost, brief] = [await hold(client, 'lost', TTL), await hold(client, 'brief', TTL)]
  await group.failover()

  const other = group.client()
  await expect(withLock(other, 'kept', () => {}, AT_ONCE)).rejects.toMatchObject(code('LOCK_TIMEOUT'))
  const second = await hold(other, 'lost', AT_ONCE)
  expect(second.lock.token).toBeGreaterThan(lost.lock.token)
  expect(await withLock(other, 'brief', ({ token }) => token, AT_ONCE)).toBeGreaterThan(brief.lock.token)

  // Until its client moves, the first holder is extended and knows nothing. One that finishes never will.
  const expiry = await expiryOn(master, 'lost')
  await until(async () => (await expiryOn(master, 'lost')) > expiry)
  expect(lost.lock.signal.aborted).toBe(false)
  await brief.release()

  client.disconnect(true)
  await until(() => lost.lock.signal.aborted)
  await expect(lost.release()).rejects.toThrow(/no longer has it for this holder/)
  await expect(withLock(client, 'lost', () => {}, AT_ONCE)).rejects.toMatchObject(code('LOCK_TIMEOUT'))
  await Promise.all([second.release(), kept.release()])
})
