import { strictEqual } from 'node:assert'
import { type RedisServer, startProcess } from '@hotkeep/testkit'
import * as crowds from '../contenders/crowds.js'
import type { Contest } from '../contenders/lock-process.js'
import * as locks from '../contenders/locks.js'
import { spreadOf } from '../harness/statistics.js'
import type { Bench, Suite } from '../harness/suite.js'

const PROCESSES = 4
const SCRIPT = 'one script call per entry'
const ZADD = 'ZADD and ZCOUNT each'

const contendersIn = (file: string) => new URL(`../contenders/${file}.js`, import.meta.url)

/**
 * A lock that is polled lets its last holder take it straight back while the others sleep. That makes
 * many turns and few hand-overs, so both are reported.
 */
async function contended(bench: Bench, server: RedisServer, callers: number): Promise<void> {
  const name = `contended lock, ${PROCESSES} processes x ${callers}`
  if (!bench.wants(name)) return
  const children = Array.from({ length: PROCESSES }, () =>
    startProcess(contendersIn('lock-process'), { args: [server.url] }),
  )
  bench.defer(() => Promise.all(children.map((child) => child.kill())))

  async function round(lock: string): Promise<Contest> {
    const key = crypto.randomUUID()
    const start = performance.now()
    const shares = await Promise.all(
      children.map((child) => child.call<Contest>('contend', lock, key, callers, bench.size(1000, 50))),
    )
    const seconds = (performance.now() - start) / 1000
    const total = (what: keyof Contest) => shares.reduce((sum, share) => sum + share[what], 0)
    strictEqual(
      Number.parseInt(String(await server.command('get', key)), 10),
      total('turns'),
      `${lock} lost updates`,
    )
    return { turns: total('turns') / seconds, handOvers: total('handOvers') / seconds }
  }

  // The first round of each is its warm-up.
  const results = Object.keys(locks.LOCKS).map((lock) => ({ lock, rounds: [] as Contest[] }))
  for (let count = bench.size(6, 2); count > 0; count--) {
    for (const { lock, rounds } of results) rounds.push(await round(lock))
  }
  for (const [what, label] of [
    ['handOvers', 'hand-overs'],
    ['turns', 'turns'],
  ] as const) {
    const [ours = 0, ...peers] = results.map(({ lock, rounds }) => {
      const value = spreadOf(rounds.slice(1).map((each) => each[what])).median
      bench.measure({ name: `${name}, ${lock}`, value, unit: `${label}/s` })
      return value
    })
    bench.measure({
      name: `${name}, hotkeep's ${label} over the better peer's`,
      value: ours / Math.max(...peers),
      unit: 'x',
      ...(what === 'handOvers' && { target: { atLeast: 2 } }),
    })
  }
  await Promise.all(children.map((child) => child.kill()))
}

export default {
  description: 'hotkeep/patterns beside the obvious ways: locks, a flash sale, heartbeats',
  async run(bench) {
    const server = await bench.redis()
    const { url } = server
    await bench.compare({
      name: 'uncontended lock',
      module: contendersIn('locks'),
      params: { url },
      contenders: {
        hotkeep: locks.hotkeep,
        'redis-semaphore': locks.redisSemaphore,
        'a SETNX loop': locks.setnxLoop,
      },
    })
    await contended(bench, server, 1)
    await contended(bench, server, 16)

    const module = contendersIn('crowds')
    const callers = bench.size(1000, 20)
    for (const soldOut of [true, false]) {
      await bench.compare({
        name: `sale entry, ${soldOut ? 'after 500 places have gone' : 'while each one wins'}, ${callers} callers`,
        module,
        params: { url, soldOut },
        callers,
        contenders: { hotkeep: crowds.hotkeepSale, [SCRIPT]: crowds.scriptPerEntry },
        targets: { [SCRIPT]: 10 },
      })
    }
    const perWindow = bench.size(50_000, 500)
    for (const users of [perWindow / 10, perWindow * 2]) {
      await bench.compare({
        name: `heartbeat and count, ${users} users, ${perWindow} heartbeats a window`,
        module,
        params: { url, users, perWindow },
        callers: 64,
        roundTime: 1000,
        contenders: { hotkeep: crowds.hotkeepHeartbeats, [ZADD]: crowds.zaddAndZcount },
        targets: { [ZADD]: 20 },
      })
    }
  },
} satisfies Suite
