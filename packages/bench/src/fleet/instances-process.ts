import { serveCalls } from '@hotkeep/testkit'
import { startInstances } from './rig.js'

const [fleetUrl = '', dataUrl = '', count] = process.argv.slice(2)
const { caches } = await startInstances(fleetUrl, dataUrl, Number(count))

serveCalls({
  /** Pairs of a hot key and an instance. */
  hotPairs: () => caches.reduce((sum, cache) => sum + cache.stats().hotKeys, 0),
})
