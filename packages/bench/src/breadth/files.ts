// The detector's commands that read a file.
import { seededRandom, zipf } from '@hotkeep/testkit'
import { listOf } from './call.js'
import { detectorCommand } from './command.js'
import type { Group } from './group.js'

export const rulesFiles: Group = {
  input: "rules in the detector's file",
  sizes: [1, 10, 100, 1000],
  settings: ['standalone'],
  async setUp(fixture, count) {
    const rules = listOf(count, (index) => `      - { match: "kind${index}:*", threshold: 50 }`)
    const file = fixture.file('rules.yaml', ['apps:', '  shop:', '    rules:', ...rules])
    const serve = [
      '--redis',
      fixture.target.url,
      '--port',
      '0',
      '--config',
      file,
      '--state-dir',
      fixture.folder(),
    ]
    return {
      'hotkeep-detector check': detectorCommand(['check', file], `rules ${count},`),
      'hotkeep-detector: start and stop': detectorCommand(serve, 'The detector is ready', true),
    }
  },
}

export const traces: Group = {
  input: 'reads in a Zipf trace',
  sizes: [1, 10_000, 100_000, 500_000],
  settings: ['standalone'],
  async setUp(fixture, count) {
    const draw = zipf(count, 0.99, seededRandom(5))
    const csv = listOf(count, (index) => `${index / 10},get,product:${draw()},100`)
    const monitor = listOf(
      count,
      (index) => `${(1e9 + index / 1e4).toFixed(6)} [0 127.0.0.1:1] "get" "product:${draw()}"`,
    )
    const replay = (file: string) => detectorCommand(['replay', '--json', file], `"reads": ${count},`)
    return {
      'hotkeep-detector replay, CSV': replay(
        fixture.file('trace.csv', ['time_ms,op,key,value_bytes', ...csv]),
      ),
      'hotkeep-detector replay, MONITOR': replay(fixture.file('monitor.txt', monitor)),
    }
  },
}
