import { figure, withSpread } from '../harness/report.js'
import { spreadOf } from '../harness/statistics.js'
import type { Bench, Suite } from '../harness/suite.js'
import { REQUESTS_PER_WRITE, ZIPF_EXPONENT } from '../service/server.js'
import { DELAY_MS, idleRoundTrip, type Round, type Stand, startStand } from '../service/stand.js'
import { LOCAL_KEYS, NO_REDIS, STORES } from '../service/stores.js'

const LABELS = [...(Object.keys(STORES) as (keyof typeof STORES)[]), NO_REDIS] as const

interface Load {
  name: string
  /** With few, a request waits for the link. With many, it waits for a core. */
  connections: number
  warmMs: number
}

/**
 * The loads that a contender takes in one turn. After a short warm-up, a tier is still filling.
 * The long one is about twenty times as many reads as a tier holds.
 */
const TURNS: Load[][] = [
  [{ name: 'in bursts, 8 connections', connections: 8, warmMs: 2000 }],
  [{ name: 'in bursts, 64 connections', connections: 64, warmMs: 2000 }],
  [
    { name: 'steady, 64 connections', connections: 64, warmMs: 10_000 },
    { name: 'steady, 8 connections', connections: 8, warmMs: 500 },
  ],
]

interface Entrant {
  label: Stand['label']
  rounds: Round[]
}

const isOurs = (label: string) => label.startsWith('hotkeep')

async function compare(bench: Bench, stands: Stand[], loads: Load[]): Promise<void> {
  const [count, measuredMs] = bench.size([3, 2000], [1, 100])
  const results = loads.map((load) => ({
    load,
    entrants: stands.map(({ label }): Entrant => ({ label, rounds: [] })),
  }))
  for (let turn = 0; turn < count; turn++) {
    for (const stand of [...stands.slice(turn), ...stands.slice(0, turn)]) {
      for (const { load, entrants } of results) {
        const round = await stand.round(load.connections, bench.size(load.warmMs, 50), measuredMs)
        entrants[stands.indexOf(stand)]?.rounds.push(round)
      }
    }
  }
  for (const { load, entrants } of results) report(bench, load.name, entrants)
}

function report(bench: Bench, name: string, entrants: Entrant[]): void {
  const ratio = (one: Entrant, other: Entrant | undefined) =>
    spreadOf(
      one.rounds.map(({ perSecond }, turn) => perSecond / (other?.rounds[turn]?.perSecond ?? Number.NaN)),
    )
  const rows = entrants.map((entrant) => {
    const median = (field: keyof Round) => spreadOf(entrant.rounds.map((round) => round[field])).median
    const times = ratio(entrant, entrants[0])
    const cores = (['serviceCpu', 'generatorCpu', 'linkCpu', 'redisCpu'] as const).map(median)
    return {
      contender: entrant.label,
      'requests/s': median('perSecond'),
      'x ioredis': withSpread(times),
      'p99 ms': median('p99'),
      'Redis commands/s': median('commands'),
      'stale reads': entrant.rounds.reduce((sum, { staleReads }) => sum + staleReads, 0),
      'mean hold ms': median('heldMs'),
      'cores: service, load, link, Redis': cores.map((share) => share.toFixed(2)).join(' '),
    }
  })
  bench.table({ name, rows })

  const peers = entrants.slice(1).filter(({ label }) => !isOurs(label) && label !== NO_REDIS)
  for (const ours of entrants.filter(({ label }) => isOurs(label))) {
    const measure = (other: string, value: number, atLeast: number) =>
      bench.measure({
        name: `${name}: ${ours.label} over ${other}`,
        value,
        unit: 'x',
        target: { atLeast },
      })
    measure('ioredis', ratio(ours, entrants[0]).median, 2)
    measure('the best peer', Math.min(...peers.map((peer) => ratio(ours, peer).median)), 1)
    if (ours.rounds.some(({ staleReads }) => staleReads > 0))
      throw new Error(`${ours.label} served a stale read`)
  }
  console.log()
}

export default {
  description: `an HTTP service on Zipf reads and 1% writes, ${DELAY_MS} ms from Redis, on hotkeep and on each peer`,
  async run(bench) {
    const wanted = TURNS.filter((loads) => loads.some(({ name }) => bench.wants(name)))
    if (wanted.length === 0) return
    const products = bench.size(100_000, 200)
    console.log(
      `${figure(products)} products, Zipf ${ZIPF_EXPONENT}; 1 request in ${REQUESTS_PER_WRITE} is a write. Local tiers hold ${figure(LOCAL_KEYS)}.`,
    )
    console.log(
      `The link holds what goes to Redis for at least ${DELAY_MS} ms, and passes replies straight back.`,
    )
    bench.table({ name: 'The idle link', rows: [{ 'median PING, ms': await idleRoundTrip(bench) }] })
    const stands: Stand[] = []
    for (const label of LABELS) stands.push(await startStand(bench, label, products))
    for (const loads of wanted) await compare(bench, stands, loads)
  },
} satisfies Suite
