import type { Standing } from './compare.js'
import type { Spread } from './statistics.js'
import type { Cell, Measure, Table } from './suite.js'

const TIME_UNITS = [
  ['s', 1e9],
  ['ms', 1e6],
  ['µs', 1e3],
  ['ns', 1],
] as const
const BYTE_UNITS = [
  ['GB', 1e9],
  ['MB', 1e6],
  ['kB', 1e3],
  ['B', 1],
] as const

export const figure = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format
// A measure keeps more digits: 99.94% must not read as 99.9% beside its target.
const fineFigure = new Intl.NumberFormat('en', { maximumSignificantDigits: 5 }).format

export const verdict = (met: boolean) => (met ? 'met' : 'MISSED')

export function withSpread({ median, min, max }: Spread, unit = '', scale = 1): string {
  return `${figure(median / scale)}${unit} (${figure(min / scale)} to ${figure(max / scale)})`
}

export function formatStandings(title: string, standings: Standing[]): string {
  const width = Math.max(...standings.map(({ label }) => label.length))
  const rows = standings.map(({ label, time, ratio, target }, place) => {
    const [unit, scale] = TIME_UNITS.find(([, size]) => time.median >= size) ?? ['ns', 1]
    const cells = [label.padEnd(width), withSpread(time, ` ${unit}`, scale).padEnd(26)]
    if (place > 0) cells.push(`${standings[0]?.label} is ${withSpread(ratio, 'x')} as fast`.padEnd(44))
    if (target !== undefined) cells.push(`target ${target}x: ${verdict(ratio.median >= target)}`)
    return `  ${cells.join('  ').trimEnd()}`
  })
  return [title, ...rows].join('\n')
}

export function formatMeasure({ name, value, unit, target }: Measure): string {
  const line = `${name}: ${fineFigure(value)} ${unit}`
  if (!target) return line
  return 'atLeast' in target
    ? `${line}  target at least ${fineFigure(target.atLeast)}: ${verdict(value >= target.atLeast)}`
    : `${line}  target at most ${fineFigure(target.atMost)}: ${verdict(value <= target.atMost)}`
}

export function formatCell(cell: Cell): string {
  if (typeof cell === 'string') return cell
  if (typeof cell === 'number') return figure(cell)
  const [value, units] = 'ns' in cell ? [cell.ns, TIME_UNITS] : [Math.round(cell.bytes), BYTE_UNITS]
  const [unit, scale] = units.find(([, size]) => Math.abs(value) >= size || size === 1) ?? ['', 1]
  return `${figure(value / scale)} ${unit}`
}

export function formatTable({ name, rows }: Table): string {
  if (rows.length === 0) return name
  const headings = [...new Set(rows.flatMap(Object.keys))]
  const columns = headings.map((heading) => {
    const texts = [heading, ...rows.map((row) => formatCell(row[heading] ?? ''))]
    const width = Math.max(...texts.map(({ length }) => length))
    const isText = rows.every((row) => typeof (row[heading] ?? '') === 'string')
    return texts.map((text) => (isText ? text.padEnd(width) : text.padStart(width)))
  })
  const lineAt = (line: number) => `  ${columns.map((texts) => texts[line]).join('  ')}`.trimEnd()
  return [name, lineAt(0), ...rows.map((_, row) => lineAt(row + 1))].join('\n')
}
