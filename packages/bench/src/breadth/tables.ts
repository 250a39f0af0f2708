import { figure, formatCell } from '../harness/report.js'
import type { Cell, Table } from '../harness/suite.js'
import { faultsOf, NOISE_BYTES, type Row } from './growth.js'

/** One group in one setting. */
export interface Findings {
  name: string
  sizes: number[]
  rows: Row[]
}

const SLOWEST = 10

const timeCell = (ns: number | undefined): Cell => (ns === undefined ? '' : { ns })
const memoryCell = (bytes: number | undefined): Cell => (bytes && bytes > NOISE_BYTES ? { bytes } : '')

export function growthTable({ name, sizes, rows }: Findings): Table {
  const cellsOf = (row: Row) => {
    const [, usual, tenfold] = row.samples
    const bySize = sizes.map((size, at) => ({ size: figure(size), ...row.samples[at] }))
    return {
      call: row.call,
      ...Object.fromEntries(bySize.map(({ size, ns }) => [`at ${size}`, timeCell(ns)])),
      'time x': usual?.ns && tenfold?.ns ? tenfold.ns / usual.ns : '',
      ...Object.fromEntries(bySize.slice(1).map(({ size, bytes }) => [`kept at ${size}`, memoryCell(bytes)])),
      fault: row.failure ? 'FAILED' : faultsOf(sizes, row),
    }
  }
  return { name, rows: rows.map(cellsOf) }
}

/** The rows that outgrow their job, the slowest, and those that failed. */
export function summaryTables(findings: Findings[]): Table[] {
  const all = findings.flatMap(({ name, sizes, rows }) =>
    rows.map((row) => ({ ...row, label: { table: name, call: row.call }, sizes })),
  )
  const outgrowing = all.flatMap((row) => {
    const fault = faultsOf(row.sizes, row)
    const costs = row.samples.map(({ ns, bytes }) => (ns && fault.startsWith('time') ? { ns } : { bytes }))
    return fault ? { ...row.label, fault, 'by size': costs.map(formatCell).join(', ') } : []
  })
  const slowest = all
    .flatMap(({ label, sizes, samples }) => {
      const ns = samples.at(-1)?.ns
      return ns ? { ...label, size: sizes[samples.length - 1] as number, time: { ns } } : []
    })
    .sort((a, b) => b.time.ns - a.time.ns)
  const failed = all.flatMap(({ label, failure }) =>
    failure ? { ...label, cause: failure.replace(/\s+/g, ' ').slice(0, 300) } : [],
  )
  const counted = (what: string, rows: Table['rows']) => ({
    name: `${what}: ${rows.length} of ${all.length}`,
    rows,
  })
  return [
    counted('Rows that grow faster than their job', outgrowing),
    { name: 'The slowest rows, at their largest size', rows: slowest.slice(0, SLOWEST) },
    counted('Rows that failed', failed),
  ]
}
