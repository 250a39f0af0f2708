import { startCluster } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
// The built files, because they start processes from the scripts beside them.
import { PAGES } from '../dist/page/app.js'
import { CONTENDERS, LABELS } from '../dist/page/contenders.js'
import { arrivalsDuring } from '../dist/page/counts/meter.js'
import { COUNTER_START, range } from '../dist/page/page.js'
import { routeTo } from '../dist/page/route.js'
import client from '../dist/suites/client.js'
import page from '../dist/suites/page.js'
import { runQuickly } from './run-quickly.js'

const withBench = (run) => runQuickly({ run })

test.each(['shop, standalone, loopback', 'feed, Cluster, 1 ms'])('the part "%s" runs alone', async (name) => {
  const [table, ...measures] = await runQuickly(page, name)
  expect(table.name).toBe(name)
  expect(table.rows.map(({ contender }) => contender)).toEqual(LABELS)
  expect(measures.map(({ value }) => value > 0 && Number.isFinite(value))).toEqual([true, true, true])
})

test('the counts run alone, and give plain ioredis the figures that it must have', async () => {
  const [{ rows }, ...others] = await runQuickly(page, 'counts')
  expect(others).toEqual([])
  const [crowd, , counter, pipeline, , ...mixes] = rows.map(({ ioredis }) => ioredis)
  expect([crowd, counter, pipeline, mixes]).toEqual([2000, 100, 100, [1, 1, 1, 1]])
})

test('the client suite compares keys with no rule against their targets', async () => {
  const [{ standings }] = await runQuickly(client, 'set, no rule, 64 callers')
  expect(standings[1]).toMatchObject({ label: 'ioredis', target: 1.5 })
})

test('reads that are merged into one command still count one for each key', () =>
  withBench(async (bench) => {
    const redis = (await bench.redis()).client()
    await redis.set('a', 1)
    const work = () => Promise.all([redis.get('a'), redis.pttl('a'), redis.mget('a', 'a', 'b')])
    expect(await arrivalsDuring(redis, work)).toEqual({ reads: 4, commands: 3 })
  }))

test('no client finds a way round the links to the nodes of a Cluster', () =>
  withBench(async (bench) => {
    const delayMs = 30
    const cluster = await startCluster()
    bench.defer(() => cluster.stop())
    const route = await routeTo(bench, cluster.nodes, delayMs)
    const keys = cluster.nodes.map((node) =>
      range(99)
        .map(String)
        .find((key) => cluster.nodeOf(key) === node),
    )
    for (const label of LABELS) {
      const store = await CONTENDERS[label](route, PAGES.shop)
      bench.defer(() => store.close())
      // The second pass has no connecting in it, which could hide a direct route.
      for (const key of [...keys, ...keys]) {
        const began = performance.now()
        await store.set(key, 'value')
        expect(performance.now() - began, label).toBeGreaterThanOrEqual(delayMs)
      }
    }
  }))

test.each(Object.keys(PAGES))('%s refuses a wrong answer, and counts the reads that miss a write', (name) =>
  withBench(async (bench) => {
    const { stock, open, counter } = PAGES[name]
    const scale = 0.01
    const server = await bench.redis()
    await stock(server.client(), scale)
    await server.command('set', counter.key, COUNTER_START)
    const store = CONTENDERS.ioredis(await routeTo(bench, [server], 0))
    bench.defer(() => store.close())
    async function staleReadsWith(faults) {
      const servePage = open({ ...store, ...faults }, scale)
      let staleReads = 0
      for (const _ of range(200)) staleReads += await servePage()
      return staleReads
    }
    const lose = async () => {}
    expect(await staleReadsWith({ set: lose, hset: lose })).toBeGreaterThan(0)
    const reversed = (read) => async (keys) => (await read(keys)).reverse()
    await expect(
      staleReadsWith({ mget: reversed(store.mget), hgetallEach: reversed(store.hgetallEach) }),
    ).rejects.toThrow('A wrong answer')
    expect(await staleReadsWith({})).toBe(0)
  }),
)
