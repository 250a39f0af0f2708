import { figure } from '../harness/report.js'
import { spreadOf } from '../harness/statistics.js'
import type { Bench, Suite } from '../harness/suite.js'
import { REQUESTS_PER_WRITE, ZIPF_EXPONENT } from '../service/server.js'
import { DELAY_MS, idleRoundTrip, type Round, type Stand, startStand } from '../service/stand.js'
import { LOCAL_KEYS, NO_REDIS, STORES } from '../service/stores.js'

const LABELS = [...(Object.keys(STORES) as (keyof typeof STORES)[]), NO_REDIS] as const
/** With few, a request waits for the link. With many, it waits for a core. */
const CONNECTIONS = [8, 64]

const nameOf = (connections: number) => `${connections} connections`
const isOurs = (label: string) => label.startsWith('hotkeep')

async function compareAt(bench: Bench, stands: Stand[], connections: number): Promise<void> {
  const [count, warmMs, measuredMs] = bench.size([3, 2000, 2000], [1, 50, 100])
  const entrants = stands.map((stand) => ({ ...stand, rounds: [] as Round[] }))
  for (let turn = 0; turn < count; turn++) {
    for (const { round, rounds } of [...entrants.slice(turn), ...entrants.slice(0, turn)]) {
      rounds.push(await round(connections, warmMs, measuredMs))
    }
  }
  type Entrant = (typeof entrants)[number]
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
      'x ioredis': `${figure(times.median)} (${figure(times.min)} to ${figure(times.max)})`,
      'p99 ms': median('p99'),
      'Redis commands/s': median('commands'),
      'stale reads': entrant.rounds.reduce((sum, { staleReads }) => sum + staleReads, 0),
      'mean hold ms': median('heldMs'),
      'cores: service, load, link, Redis': cores.map((share) => share.toFixed(2)).join(' '),
    }
  })
  bench.table({ name: nameOf(connections), rows })

  const peers = entrants.slice(1).filter(({ label }) => !isOurs(label) && label !== NO_REDIS)
  for (const ours of entrants.filter(({ label }) => isOurs(label))) {
    const measure = (other: string, value: number, atLeast: number) =>
      bench.measure({
        name: `${nameOf(connections)}: ${ours.label} over ${other}`,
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
    const wanted = CONNECTIONS.filter((connections) => bench.wants(nameOf(connections)))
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
    for (const connections of wanted) await compareAt(bench, stands, connections)
  },
} satisfies Suite
