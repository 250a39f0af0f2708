import type { Verdict } from './checker/check.js'
import { groupBy } from './checker/history.js'

const EXAMPLES = 3

const number = (value: number) => value.toLocaleString('en-US')
const list = (counts: Record<string, number>) =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${number(count)}`)
    .join(', ')

export function hasPassed({ breaches, gaps }: Verdict): boolean {
  return breaches.length + gaps.length === 0
}

export function formatVerdict(verdict: Verdict): string {
  const { writes, writesInDoubt, loads, faults, judged, breaches, gaps, start } = verdict
  const lines = [
    formatReads([verdict]),
    `${number(writes)} writes (${number(writesInDoubt)} in doubt), ${number(loads)} loads`,
    `faults: ${list(faults)}`,
    `judged: ${list(Object.fromEntries(Object.entries(judged).sort()))}`,
    ...gaps.map((gap) => `PROVES NOTHING: ${gap}`),
  ]
  for (const [promise, all] of groupBy(breaches, ({ promise }) => promise)) {
    lines.push(`BROKEN ${promise}, ${number(all.length)} times:`)
    for (const { at, what, evidence } of all.slice(0, EXAMPLES)) {
      lines.push(`  at ${((at - start) / 1e6).toFixed(3)} s, ${what}`)
      for (const event of evidence) lines.push(`    ${JSON.stringify(event)}`)
    }
  }
  return lines.map((line) => `  ${line}`).join('\n')
}

export function formatTotal(verdicts: Verdict[]): string {
  const broken = new Set(verdicts.flatMap(({ breaches }) => breaches.map(({ promise }) => promise)))
  const unbroken = verdicts.every(hasPassed) ? 'No promise was broken.' : 'The run proves nothing.'
  return `${formatReads(verdicts)}. ${broken.size > 0 ? `Broken: ${[...broken].sort().join(', ')}.` : unbroken}`
}

function formatReads(verdicts: Verdict[]): string {
  const sum = (field: 'reads' | 'localReads') =>
    verdicts.reduce((total, verdict) => total + verdict[field], 0)
  const share = ((100 * sum('localReads')) / Math.max(sum('reads'), 1)).toFixed(1)
  const worst = Math.max(...verdicts.map(({ worstStalenessMs }) => worstStalenessMs))
  return `${number(sum('reads'))} reads, ${share}% local, worst staleness ${worst.toFixed(1)} ms`
}
