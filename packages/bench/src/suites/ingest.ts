import { sleep } from '@hotkeep/testkit'
import { type DetectorHandle, Rig } from '../fleet/rig.js'
import { type ReportSource, uniqueReports, zipfReports } from '../fleet/workloads.js'
import type { Bench, Suite } from '../harness/suite.js'

const REPORT_SIZE = 2000
const SMALL_REPORT_SIZE = 10
const INSTANCES = 50
/** Reports sent between looks at the detector. Twice as many may be on their way, well within Redis's buffer. */
const BATCH = 50
const MB = 1e6

/** Returns a function that sends about that many records, as fast as they are taken in, and gives what they cost. */
async function feeder(rig: Rig, detector: DetectorHandle, source: ReportSource) {
  const send = await rig.reporter(detector, INSTANCES)
  let sent = 0
  async function takenIn(reports: number) {
    for (let polls = 0; polls < 10_000; polls++) {
      const usage = await detector.usage()
      if (usage.reports >= reports) return usage
      await sleep(2)
    }
    throw new Error('The detector did not take in every report')
  }
  return async (records: number, batch = BATCH) => {
    const before = await detector.usage()
    for (let left = records; left > 0; sent += batch) {
      const replies = Array.from({ length: batch }, () => {
        const report = source()
        left -= report.count
        return send(report)
      })
      await Promise.all(replies)
      await takenIn(sent)
    }
    const after = await takenIn(sent)
    const grown = (name: 'records' | 'reports' | 'cpuSeconds') => after[name] - before[name]
    return { ...after, records: grown('records'), reports: grown('reports'), cpuSeconds: grown('cpuSeconds') }
  }
}

function measureRate(
  bench: Bench,
  name: string,
  { records, cpuSeconds }: { records: number; cpuSeconds: number },
) {
  bench.measure({
    name,
    value: records / cpuSeconds / 1e6,
    unit: 'million per second of detector CPU',
    target: { atLeast: 3 },
  })
}

async function unique(bench: Bench, rig: Rig): Promise<void> {
  const total = bench.size(100e6, 1e6)
  const feed = await feeder(rig, await rig.detector(), uniqueReports(REPORT_SIZE))
  const early = await feed(total * 0.2)
  const late = await feed(total * 0.8)
  if (late.promotions > 0) throw new Error(`${late.promotions} unique keys were promoted`)
  measureRate(bench, 'unique keys: records taken in', late)
  const name = (keys: number) => `unique keys: resident memory after ${keys / 1e6} million`
  bench.measure({ name: name(total * 0.2), value: early.residentBytes / MB, unit: 'MB' })
  bench.measure({ name: name(total), value: late.residentBytes / MB, unit: 'MB' })
  bench.measure({
    name: 'unique keys: peak resident memory',
    value: late.peakBytes / MB,
    unit: 'MB',
    target: { atMost: 256 },
  })
}

async function skewed(bench: Bench, rig: Rig): Promise<void> {
  const feed = await feeder(rig, await rig.detector(), zipfReports(3000, bench.size(1e6, 1e4)))
  await feed(bench.size(5e6, 1))
  const run = await feed(bench.size(25e6, 1))
  if (run.promotions === 0) throw new Error('No Zipf key was promoted')
  measureRate(bench, 'Zipf keys: records taken in', run)
  bench.measure({ name: 'Zipf keys: hot at the end', value: run.hotKeys, unit: 'keys' })
  bench.measure({ name: 'Zipf keys: peak resident memory', value: run.peakBytes / MB, unit: 'MB' })
}

async function small(bench: Bench, rig: Rig): Promise<void> {
  const feed = await feeder(rig, await rig.detector(), uniqueReports(SMALL_REPORT_SIZE))
  await feed(bench.size(500_000, 1), 1000)
  const { reports, cpuSeconds } = await feed(bench.size(3e6, 1), 1000)
  bench.measure({
    name: `small reports: detector CPU for one of ${SMALL_REPORT_SIZE} records`,
    value: (cpuSeconds / reports) * 1e6,
    unit: 'µs',
  })
}

export default {
  description: 'what one detector takes in through Redis, and its memory under a flood of keys',
  async run(bench) {
    console.log(`A record is a key of 24 bytes with its counts; a report has about ${REPORT_SIZE}.`)
    for (const [name, measure] of Object.entries({
      'unique keys': unique,
      'Zipf keys': skewed,
      'small reports': small,
    })) {
      if (bench.wants(name)) await Rig.run((rig) => measure(bench, rig))
    }
  },
} satisfies Suite
