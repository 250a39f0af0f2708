import { startProcess, until } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { collect, HOLD_ALL, STEADY, setUpHolding } from '../fixture.js'
import { SHAPES } from '../processes/shapes.js'

const MiB = 1 << 20
/** The docs' bound beside `maxBytes`: 2 MiB fixed, and 1 KiB for each of `maxEntries` + 10,000 counters. */
const overhead = (maxEntries) => 2 * MiB + (maxEntries + 10_000) * 1024

async function measured(options) {
  const world = await setUpHolding()
  const child = startProcess(new URL('../processes/instance.js', import.meta.url), {
    execArgv: ['--expose-gc'],
  })
  onTestFinished(() => child.kill())
  await child.call('start', world.server.port, { ...STEADY, ...options })
  const before = await child.call('memory')
  return { ...world, child, growth: async () => (await child.call('memory')) - before }
}

test('ten million distinct keys take no memory', async () => {
  const { child, growth } = await measured({ rules: [{ match: '*' }] })
  await child.call('recordKeys', 10_000_000, 1)
  expect(await growth()).toBeLessThan(2 * MiB)
})

test('a flood of keys that are all hot stays under the cap', async () => {
  const { child, growth } = await measured({ rules: HOLD_ALL })
  await child.call('recordKeys', 500_000, 3)
  expect((await child.call('stats')).hotKeys).toBe(20_000)
  expect(await growth()).toBeLessThan(overhead(10_000))
})

test('1 MB key names, and keys cut out of 1 MB texts, are not kept', async () => {
  const { child, growth } = await measured({ rules: HOLD_ALL })
  await child.call('readKeys', 'long:', 40, { padding: MiB })
  expect(await child.call('stats')).toMatchObject({ hotKeys: 0, localEntries: 0 })
  await child.call('readKeys', 'cut-out-of-a-request-body:', 40, { slice: MiB })
  expect((await child.call('stats')).localEntries).toBeGreaterThan(30)
  expect(await growth()).toBeLessThan(8 * MiB)
})

test('the copy of an entry does not keep the text that its key was cut out of', async () => {
  const { child, growth } = await measured({ rules: HOLD_ALL })
  await child.call('readKeys', 'cut-out-of-a-request-body:', 40, { slice: MiB, command: 'getOrLoad' })
  expect((await child.call('stats')).localEntries).toBeGreaterThan(30)
  expect(await growth()).toBeLessThan(8 * MiB)
})

test.each(Object.keys(SHAPES))(
  'the real heap is from half to 1.5 times of localBytes for %s',
  async (name) => {
    const { write, keys = 2000 } = SHAPES[name]
    // No key gets hot, and so none takes the memory of a counter.
    const rules = [{ match: '*', window: '100ms' }]
    const { child, plain, growth } = await measured({
      rules,
      local: { maxEntries: 100_000, maxBytes: 256 * MiB },
    })
    await Promise.all(Array.from({ length: keys }, (_, index) => write?.(plain, `value:${index}`, index)))
    await child.call('holdShape', name, keys)
    const full = await growth()
    const { localBytes } = await child.call('stats')
    await plain.flushall()
    await until(async () => (await child.call('stats')).localEntries === 0)
    const real = full - (await growth())

    expect(localBytes).toBeGreaterThan(MiB)
    expect(real / localBytes).toSatisfy((ratio) => ratio > 0.5 && ratio < 1.5)
  },
)

test('copies stay within maxBytes', async () => {
  const { child, growth, plain } = await measured({ rules: HOLD_ALL, local: { maxBytes: 8 * MiB } })
  for (let index = 0; index < 300; index++) await plain.set(`value:${index}`, '商'.repeat(50_000))
  await child.call('readKeys', 'value:', 300)
  expect((await child.call('stats')).localBytes).toSatisfy((bytes) => bytes > 7 * MiB && bytes <= 8 * MiB)
  expect(await growth()).toBeLessThan(11 * MiB)
})

test('evicted copies are not kept until their hits are counted, or until the next audit', async () => {
  const options = { rules: HOLD_ALL, maxStale: '100ms', local: { maxBytes: 8 * MiB } }
  const { child, growth, plain } = await measured(options)
  for (let index = 0; index < 300; index++) await plain.set(`value:${index}`, '商'.repeat(50_000))
  await child.call('readKeys', 'value:', 300)
  await until(async () => (await child.call('stats')).audits > 0)
  for (let round = 0; round < 6; round++) {
    await child.call('readKeys', 'value:', 300)
    expect(await growth()).toBeLessThan(11 * MiB)
  }
})

test('at maxEntries, a copy that has not been read again goes first', async () => {
  const { instance } = await setUpHolding()
  const cache = await instance({ ...STEADY, local: { maxEntries: 2 } })
  for (const key of ['a', 'b', 'a', 'c']) await cache.client.get(key)
  expect(['a', 'b', 'c'].map((key) => cache.explain(key).held)).toEqual([true, false, true])
})

test('a 50 MB value passes through with one event, and is tried for a copy only once', async () => {
  const { server, plain, instance } = await setUpHolding()
  const cache = await instance({ maxStale: '1m' })
  const big = collect(cache, 'bigKey')
  await plain.setrange('big', 50 * MiB - 1, 'x')
  for (let read = 0; read < 3; read++) expect((await cache.client.getBuffer('big')).length).toBe(50 * MiB)
  await until(() => big.length > 0)
  expect(big).toEqual([{ key: 'big', bytes: 50 * MiB, limit: 4 * MiB }])
  expect(cache.stats().localBytes).toBe(0)
  expect(cache.explain('big').reason).toMatch(/over local.maxValueBytes/)
  // Redis may take so long over the first reply that the link counts as stalled, and the read is sent again.
  expect(await server.calls('pttl')).toBe(1)
})
