import { serveCalls } from '@hotkeep/testkit'
import { type Change, type DetectorCounters, startDetector } from 'hotkeep-detector'

export interface Usage extends DetectorCounters {
  /** User and system time of the whole process, garbage collection and sockets included. */
  cpuSeconds: number
  residentBytes: number
  peakBytes: number
  hotKeys: number
}

const [redis = '', stateDir] = process.argv.slice(2)
const detector = await startDetector({ redis, stateDir })

serveCalls({
  id: () => detector.id,
  change: (app: string, change: Change) => detector.change(app, change, { by: 'bench' }),
  usage(): Usage {
    const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage()
    return {
      ...detector.counters(),
      cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
      residentBytes: process.memoryUsage.rss(),
      peakBytes: maxRSS * 1024,
      hotKeys: detector.apps().reduce((sum, { hotKeys }) => sum + hotKeys, 0),
    }
  },
})
