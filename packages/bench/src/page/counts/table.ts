import { startRemote } from '../../harness/remote.js'
import { verdict } from '../../harness/report.js'
import type { Bench, Cell } from '../../harness/suite.js'
import { CACHING_PEERS, type Label } from '../contenders.js'
import { routeTo } from '../route.js'
import { ROWS, type Row } from './rows.js'
import { runner } from './runner.js'

const RUNNER = new URL('./runner.js', import.meta.url)
const NAME = 'counts'
const COLUMNS: Label[] = ['ioredis', 'hotkeep', ...CACHING_PEERS]

async function fillColumn(bench: Bench, label: Label, lines: { row: Row; cells: Record<string, Cell> }[]) {
  const server = await bench.redis()
  const { call, kill } = await startRemote(RUNNER, runner, { label, url: server.url, quick: bench.quick })
  bench.defer(kill)
  for (const { row, cells } of lines) {
    if (row.skipsPeers && CACHING_PEERS.includes(label)) continue
    const route = await routeTo(bench, [server], row.delayMs ?? 0)
    cells[label] = await call('run', row.name, route).catch((cause) => {
      throw new Error(`${row.name}, ${label}: ${cause}`, { cause })
    })
  }
}

/** Prints the counts that `--only` lets through. Each is named "counts: " and its row. */
export async function counts(bench: Bench): Promise<void> {
  const wanted = ROWS.filter(({ name }) => bench.wants(`${NAME}: ${name}`))
  if (wanted.length === 0) return
  const lines = wanted.map((row) => ({ row, cells: {} as Record<string, Cell> }))
  for (const label of COLUMNS) await bench.scope(() => fillColumn(bench, label, lines))
  const rows = lines.map(({ row: { name, atMost }, cells }) => ({
    count: name,
    ...cells,
    target: `at most ${atMost}: ${verdict(Number(cells.hotkeep) <= atMost)}`,
  }))
  bench.table({ name: NAME, rows })
}
