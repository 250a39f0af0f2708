import {
  changingCounter,
  crowd,
  hashUnderWrites,
  hotPipeline,
  mix,
  scriptThenRead,
  type Trial,
} from './trials.js'

export interface Row {
  name: string
  trial: Trial
  /** hotkeep's goal. */
  atMost: number
  /** How far the client is from Redis. Default 0. */
  delayMs?: number
  /** Whether the other caching clients have no such call to measure. Default false. */
  skipsPeers?: boolean
}

const MIXES = [
  [1, 3],
  [1, 1],
  [3, 1],
  [1, 30],
] as const

export const ROWS: Row[] = [
  // Making 2,000 calls takes some clients many milliseconds, and the first reply must not come before the last call.
  { name: 'reads at Redis when 2,000 callers arrive on one key', trial: crowd, atMost: 2, delayMs: 100 },
  {
    name: 'reads at Redis for each write of a hot hash, 200 callers',
    trial: hashUnderWrites,
    atMost: 1,
    delayMs: 5,
  },
  {
    name: '% of reads that reach Redis, for a counter that never stops changing',
    trial: changingCounter,
    atMost: 0.3,
  },
  { name: '% of hot reads in a pipeline that reach Redis', trial: hotPipeline, atMost: 0, skipsPeers: true },
  { name: 'round trips for a script and then a hot read', trial: scriptThenRead, atMost: 1, delayMs: 5 },
  ...MIXES.map(([sets, gets]) => ({
    name: `Redis commands over plain ioredis, SET to GET ${sets}:${gets}`,
    trial: mix(sets, gets),
    atMost: 1.1,
  })),
]
