import { sleep } from '@hotkeep/testkit'
import { startRemote } from '../harness/remote.js'
import type { Bench } from '../harness/suite.js'
import { connectTo, startServers, type Target } from '../harness/topologies.js'
import { trafficOf } from '../harness/traffic.js'
import { type AppParams, app, PAGES } from './app.js'
import type { Label } from './contenders.js'
import { COUNTER_START } from './page.js'
import { routeTo } from './route.js'

const APP = new URL('./app.js', import.meta.url)

export interface Setting {
  page: AppParams['page']
  topology: Target['topology']
  delayMs: number
}

export interface Round {
  pagesPerSecond: number
  /** Of all the servers together, for one page. */
  cpuNs: number
  /** Likewise. */
  commands: number
}

/**
 * One contender's servers, link and process. Contenders share no server, since Redis would spend one's turn
 * sending invalidations to the others.
 */
export async function startStand(bench: Bench, label: Label, { page, topology, delayMs }: Setting) {
  const { stock, counter, warmPages } = PAGES[page]
  const scale = bench.size(1, 0.01)
  const servers = await startServers(bench, topology)
  const otherClient = connectTo({ topology, url: servers[0].url })
  bench.defer(() => otherClient.disconnect())
  await otherClient.set(counter.key, COUNTER_START)
  await stock(otherClient, scale)
  const route = await routeTo(bench, servers, delayMs)
  const { call, kill } = await startRemote(APP, app, { label, page, route, scale })
  bench.defer(kill)

  /** The changes follow a schedule, so that a late timer does not lower their rate. */
  async function whileCounterChanges<Result>(work: () => Promise<Result>): Promise<Result> {
    let isWorking = true
    async function change(): Promise<number> {
      let due = performance.now()
      let value: number
      do {
        value = await otherClient.decr(counter.key)
        due += 1000 / counter.changesPerSecond
        if (due > performance.now()) await sleep(due - performance.now())
      } while (isWorking)
      return value
    }
    const stop = () => {
      isWorking = false
    }
    try {
      const [value, result] = await Promise.all([change(), work().finally(stop)])
      await call('catchUp', value)
      return result
    } catch (cause) {
      throw new Error(`${label}: ${cause}`, { cause })
    }
  }

  async function traffic() {
    const all = await Promise.all(servers.map(trafficOf))
    const total = (field: 'cpuSeconds' | 'commands') => all.reduce((sum, one) => sum + one[field], 0)
    return { cpuNs: total('cpuSeconds') * 1e9, commands: total('commands') }
  }

  async function round(warmMs: number, measuredMs: number): Promise<Round> {
    await call('serve', warmMs, 0)
    const from = await traffic()
    const { pages, ms } = await call('serve', measuredMs, 0)
    const to = await traffic()
    return {
      pagesPerSecond: (pages * 1000) / ms,
      cpuNs: (to.cpuNs - from.cpuNs) / pages,
      commands: (to.commands - from.commands) / pages,
    }
  }

  return {
    label,
    /** A tier fills by reads and a compiler settles with time, so this waits for enough of both. */
    warmUp: (ms: number) => whileCounterChanges(() => call('serve', ms, warmPages * scale)),
    round: (warmMs: number, measuredMs: number) => whileCounterChanges(() => round(warmMs, measuredMs)),
    totals: () => call('totals'),
  }
}
