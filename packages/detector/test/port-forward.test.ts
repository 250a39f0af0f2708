import { startProxy, until } from '@hotkeep/testkit'
import { expect, onTestFinished, test, vi } from 'vitest'
import { mayBeRestartOf } from '../src/control/known-servers.js'
import { detectorOn, eventually, fleetOf, redisServer, samples, tempDir } from './harness.js'

/** Two servers that take turns behind one loopback port, and detectors with the default state directory. */
async function forwarded() {
  vi.stubEnv('HOME', tempDir())
  vi.stubEnv('XDG_DATA_HOME', tempDir())
  onTestFinished(() => void vi.unstubAllEnvs())
  const [staging, production] = await Promise.all([redisServer(), redisServer()])
  const proxy = await startProxy(staging.port)
  onTestFinished(() => proxy.stop())
  const start = () => detectorOn(proxy.url, { stateDir: undefined })
  const forwardTo = ({ port }) => {
    proxy.retarget(port)
    proxy.cut()
    proxy.heal()
  }
  const first = await start()
  await first.change('shop', { type: 'mode', mode: 'off' }, { by: 'ana' })
  return { staging, production, first, start, forwardTo }
}

test("a port-forward does not carry one Redis's state into another, and a restarted one gets its own", async () => {
  const { staging, production, first, start, forwardTo } = await forwarded()
  await first.close()
  forwardTo(production)
  const second = await start()
  expect([second.control('shop').mode, await production.command('dbsize')]).toEqual([null, 0])
  await second.change('shop', { type: 'ban', keys: ['a'] }, { by: 'ana' })
  await second.close()

  await staging.kill()
  await staging.restart()
  forwardTo(staging)
  expect((await start()).control('shop')).toMatchObject({ mode: 'off', bans: [] })
  expect(await staging.command('hlen', 'hk::control')).toBe(1)
})

test('nor does it when it is moved while the detector runs', async () => {
  const { staging, production, first, forwardTo } = await forwarded()
  const [cache] = await fleetOf(production, 1, {}, 0)
  forwardTo(production)
  await until(() => first.instances('shop').length === 1)
  await samples(first, 2)
  expect([cache.stats().mode, await production.command('exists', 'hk::control')]).toEqual(['serve', 0])

  await staging.command('flushall')
  forwardTo(staging)
  await eventually(() => staging.command('hlen', 'hk::control')).toBe(1)
  expect(first.control('shop').mode).toBe('off')
})

test('a server that could be a restart keeps a history of its own, and catches up on an old snapshot', async () => {
  const { staging, first, start } = await forwarded()
  await staging.command('save')
  await first.change('shop', { type: 'ban', keys: ['a'] }, { by: 'ana' })
  await first.close()
  await staging.restart({ fromSnapshot: true })
  const second = await start()
  expect(second.control('shop')).toMatchObject({ mode: 'off', bans: ['a'] })
  await second.close()

  await staging.restart()
  const itsOwn = await detectorOn(staging.url)
  await itsOwn.change('shop', { type: 'ban', keys: ['b'] }, { by: 'bo' })
  await itsOwn.close()
  expect((await start()).control('shop')).toMatchObject({ mode: null, bans: ['b'] })
})

test('a server that was running while another was seen is no restart of it, however alike they are', () => {
  const known = { runId: 'a', setup: '6379', seenAt: 100_000 }
  const startedAt = (at) => mayBeRestartOf({ runId: 'b', setup: '6379', startedAt: at }, known)
  expect([startedAt(90_000), startedAt(100_000)]).toEqual([false, true])
})
