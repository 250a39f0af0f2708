import { createReadStream, fstatSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { addAbortSignal } from 'node:stream'
import { SingleBar } from 'cli-progress'
import { type Command, InvalidArgumentError } from 'commander'
import { HotkeepError } from 'hotkeep/protocol'
import { render } from '../replay/render.js'
import { DEFAULT_THRESHOLDS, DEFAULT_TOP, type ReplayOptions, replay } from '../replay/replay.js'
import { safeJson } from '../text/safe-json.js'
import { wholeNumber } from './numbers.js'

const MAX_THRESHOLDS = 10

function parseThresholds(text: string): number[] {
  const thresholds = new Set(text.split(',').map((each) => wholeNumber(1, 1e9)(each.trim())))
  if (thresholds.size > MAX_THRESHOLDS) throw new InvalidArgumentError(`Give at most ${MAX_THRESHOLDS}.`)
  return [...thresholds].sort((one, other) => one - other)
}

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description('show what hotkeep would do with recorded traffic, without touching Redis')
    .argument('<file>', 'redis-cli MONITOR output or a CSV trace, gzipped or not; - for standard input')
    .option('--rate <number>', "commands a second, in place of the trace's times", wholeNumber(1, 1e9))
    .option('--thresholds <list>', 'the thresholds to try, besides none', parseThresholds, DEFAULT_THRESHOLDS)
    .option('--window <duration>', 'the window that thresholds count reads in', '1s')
    .option('--max-entries <number>', 'as local.maxEntries (default: 10000)', wholeNumber(1, 1e7))
    .option('--max-bytes <number>', 'as local.maxBytes (default: 64 MiB)', wholeNumber(1024, 2 ** 40))
    .option('--top <number>', 'how many keys to list', wholeNumber(1, 10_000), DEFAULT_TOP)
    .option('--json', 'print the report as JSON')
    .action(run)
}

async function run(file: string, { json, ...options }: ReplayOptions & { json?: boolean }): Promise<void> {
  // Ctrl-C is how a live MONITOR ends, so it gives the report so far. A second one ends the process.
  const interrupt = new AbortController()
  process.once('SIGINT', () => interrupt.abort())
  const size = file === '-' ? fstatSync(0).size : (await stat(file).catch(() => undefined))?.size
  const input = file === '-' ? process.stdin : createReadStream(file)
  // A failure reaches `replay` as it reads. One that comes earlier must not count as unhandled.
  addAbortSignal(interrupt.signal, input).on('error', () => {})
  const progress = progressBar(size)
  async function* chunks(): AsyncGenerator<Buffer> {
    for await (const chunk of input) {
      progress.increment(chunk.length)
      yield chunk
    }
  }
  try {
    const report = await replay(chunks(), { ...options, stop: interrupt.signal }).finally(() =>
      progress.stop(),
    )
    console.log(json ? safeJson(report, 2) : render(report))
  } catch (error) {
    if (!(error instanceof HotkeepError) || error.code !== 'INVALID_TRACE') throw error
    throw new HotkeepError(error.code, `${file === '-' ? 'standard input' : file}: ${error.message}`)
  } finally {
    input.destroy()
  }
}

/** It draws only if standard error is a terminal. A pipe has no size, so it shows the bytes read. */
function progressBar(size: number | undefined): SingleBar {
  const bar = new SingleBar({
    format: size
      ? 'Replaying [{bar}] {percentage}%, {eta_formatted} left'
      : 'Replaying: {value} bytes so far',
    stream: process.stderr,
    clearOnComplete: true,
    linewrap: true,
  })
  bar.start(size || Number.MAX_SAFE_INTEGER, 0)
  return bar
}
