import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { seededRandom, zipf } from '@hotkeep/testkit'
import { type Call, type Group, giving, listOf } from './group.js'

const DETECTOR = fileURLToPath(new URL('../../../detector/bin/hotkeep-detector.js', import.meta.url))
const EXIT_MEMORY = String(new URL('./exit-memory.js', import.meta.url))
const HUNG_AFTER_MS = 60_000

/** A whole run of `hotkeep-detector`, which must print `wanted`. A server is stopped as soon as it has. */
export function command(args: string[], wanted: string, isServer = false): Call {
  let resident = Number.NaN
  const call = giving({ code: 0, printed: true }, async () => {
    const child = spawn(process.execPath, ['--import', EXIT_MEMORY, DETECTOR, ...args], {
      stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
      timeout: HUNG_AFTER_MS,
    })
    let output = ''
    child.stdout?.on('data', (chunk) => {
      output += chunk
      if (isServer && !child.killed && output.includes(wanted)) child.kill('SIGTERM')
    })
    const [[code], bytes] = await Promise.all([once(child, 'close'), text(child.stdio[3] as Readable)])
    resident = Number(bytes)
    return { code, printed: output.includes(wanted) }
  })
  return { ...call, residentBytes: () => resident }
}

function saved(folder: string, name: string, lines: string[]): string {
  writeFileSync(join(folder, name), `${lines.join('\n')}\n`)
  return join(folder, name)
}

export const rulesFiles: Group = {
  input: "rules in the detector's file",
  sizes: [1, 10, 100, 1000],
  settings: ['standalone'],
  async setUp(fixture, count) {
    const folder = fixture.folder()
    const rules = listOf(count, (index) => `      - { match: "kind${index}:*", threshold: 50 }`)
    const file = saved(folder, 'rules.yaml', ['apps:', '  shop:', '    rules:', ...rules])
    const serve = ['--redis', fixture.target.url, '--port', '0', '--config', file, '--state-dir', folder]
    return {
      'hotkeep-detector check': command(['check', file], `rules ${count},`),
      'hotkeep-detector: start and stop': command(serve, 'The detector is ready', true),
    }
  },
}

export const traces: Group = {
  input: 'reads in a Zipf trace',
  sizes: [1, 10_000, 100_000, 500_000],
  settings: ['standalone'],
  async setUp(fixture, count) {
    const folder = fixture.folder()
    const draw = zipf(count, 0.99, seededRandom(5))
    const csv = listOf(count, (index) => `${index / 10},get,product:${draw()},100`)
    const monitor = listOf(
      count,
      (index) => `${(1e9 + index / 1e4).toFixed(6)} [0 127.0.0.1:1] "get" "product:${draw()}"`,
    )
    const replay = (file: string) => command(['replay', '--json', file], `"reads": ${count},`)
    return {
      'hotkeep-detector replay, CSV': replay(
        saved(folder, 'trace.csv', ['time_ms,op,key,value_bytes', ...csv]),
      ),
      'hotkeep-detector replay, MONITOR': replay(saved(folder, 'monitor.txt', monitor)),
    }
  },
}
