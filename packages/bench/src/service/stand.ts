import { type RedisServer, sleep } from '@hotkeep/testkit'
import autocannon from 'autocannon'
import { Redis } from 'ioredis'
import { startRemote } from '../harness/remote.js'
import { percentile } from '../harness/statistics.js'
import type { Bench } from '../harness/suite.js'
import { trafficOf } from '../harness/traffic.js'
import { cpuMs } from '../harness/usage.js'
import { link } from './link.js'
import { isRightAnswer } from './products.js'
import { type ServiceParams, service, stocker } from './server.js'

export const DELAY_MS = 1
const SERVER = new URL('./server.js', import.meta.url)

async function startLink(bench: Bench, { port }: RedisServer) {
  const remote = await startRemote(new URL('./link.js', import.meta.url), link, { port, delayMs: DELAY_MS })
  bench.defer(remote.kill)
  return remote
}

/** The median time of a PING through a link that carries nothing else, in milliseconds. */
export async function idleRoundTrip(bench: Bench): Promise<number> {
  const { call } = await startLink(bench, await bench.redis())
  const client = new Redis({ host: '127.0.0.1', port: await call('port') })
  const times: number[] = []
  while (times.length < bench.size(500, 20)) {
    const began = performance.now()
    await client.ping()
    times.push(performance.now() - began)
  }
  client.disconnect()
  return percentile(times, 0.5)
}

/** One contender's Redis, link and service. */
export async function startStand(bench: Bench, label: ServiceParams['label'], products: number) {
  const redis = await bench.redis()
  const stocking = await startRemote(SERVER, stocker, { label, port: redis.port, products })
  await stocking.call('stock').finally(stocking.kill)
  const relay = await startLink(bench, redis)
  const app = await startRemote(SERVER, service, { label, port: await relay.call('port'), products })
  bench.defer(app.kill)

  async function totals() {
    const [traffic, link, service] = await Promise.all([
      trafficOf(redis),
      relay.call('usage'),
      app.call('usage'),
    ])
    return { traffic, link, service, generatorMs: cpuMs(), at: performance.now() }
  }

  /** Loads the service for `warmMs`, since copies go while others have their turn, and then measures it. */
  async function round(connections: number, warmMs: number, measuredMs: number) {
    const url = await app.call('url')
    let wrong: string | undefined
    let times: number[] = []
    const verifyBody = (body: unknown) => {
      if (!isRightAnswer(String(body))) wrong ??= String(body)
      return true
    }
    let load!: autocannon.Instance
    const ended = new Promise<autocannon.Result>((resolve, reject) => {
      const options = { url, connections, verifyBody, duration: 60, sampleInt: 100 }
      load = autocannon(options, (error, result) => (error ? reject(error) : resolve(result)))
    })
    // autocannon's own percentiles are in whole milliseconds, and would include the warm-up.
    load.on('response', (_client, _status, _bytes, ms) => times.push(ms))
    await sleep(warmMs)
    const from = await totals()
    times = []
    while (times.length === 0 && performance.now() - from.at < 10_000) await sleep(measuredMs)
    const to = await totals()
    const measured = times.slice()
    load.stop()
    const { errors } = await ended
    if (wrong !== undefined) throw new Error(`${label} gave a wrong answer: ${wrong}`)
    if (errors > 0 || measured.length === 0) throw new Error(`${label} left requests unanswered`)
    const ms = to.at - from.at
    return {
      perSecond: (measured.length * 1000) / ms,
      p99: percentile(measured, 0.99),
      commands: ((to.traffic.commands - from.traffic.commands) * 1000) / ms,
      staleReads: to.service.staleReads - from.service.staleReads,
      heldMs: (to.link.heldMs - from.link.heldMs) / (to.link.chunks - from.link.chunks || 1),
      serviceCpu: (to.service.cpuMs - from.service.cpuMs) / ms,
      generatorCpu: (to.generatorMs - from.generatorMs) / ms,
      linkCpu: (to.link.cpuMs - from.link.cpuMs) / ms,
      redisCpu: ((to.traffic.cpuSeconds - from.traffic.cpuSeconds) * 1000) / ms,
    }
  }
  return { label, round }
}

export type Stand = Awaited<ReturnType<typeof startStand>>
export type Round = Awaited<ReturnType<Stand['round']>>
