import { sleep, until } from '@hotkeep/testkit'
import { createHotCache, type Duration } from 'hotkeep'
import { connectTo, type Target } from '../harness/topologies.js'
import { cpuMs, keptBytes } from '../harness/usage.js'
import { holdAll, inThousands } from './local.js'

export interface IdleParams {
  target: Target
  copies: number
  detectors: number
  /** A key stays hot for two of these after its last read. */
  window: Duration
}

/** The share of a core that this process uses in each of `count` periods. */
async function cpuShares(count: number, periodMs: number): Promise<number[]> {
  const shares: number[] = []
  while (shares.length < count) {
    const [cpu, began] = [cpuMs(), performance.now()]
    await sleep(periodMs)
    shares.push((cpuMs() - cpu) / (performance.now() - began))
  }
  return shares
}

/**
 * The most work between two ticks of a 1 ms timer, leaving out `onTick`. Work is the lesser of the event
 * loop's busy time and the process's CPU time. The first counts time that the system gave to other
 * programs and the second counts V8's other threads, but neither counts what the other does.
 */
function longestBlock(periodMs: number, onTick: (elapsedMs: number) => void): Promise<number> {
  const mark = () => ({ busy: performance.eventLoopUtilization().active, cpu: cpuMs() })
  const began = performance.now()
  let last = mark()
  let longest = 0
  return new Promise((resolve) => {
    const timer = setInterval(() => {
      const { busy, cpu } = mark()
      longest = Math.max(longest, Math.min(busy - last.busy, cpu - last.cpu))
      const elapsed = performance.now() - began
      onTick(Math.min(elapsed, periodMs))
      last = mark()
      if (elapsed < periodMs) return
      clearInterval(timer)
      resolve(longest)
    }, 1)
  })
}

/** The same process without the SDK. */
export async function bareClient(target: Target) {
  await connectTo(target).ping()
  return { cpuShares }
}

/** An instance that holds `copies` hot keys of 100 bytes. A measure fails if it has lost any by the end. */
export async function instance({ target, copies, detectors, window }: IdleParams) {
  const client = connectTo(target)
  const keys = Array.from({ length: copies }, (_, index) => `product:${index}`)
  await inThousands(keys, (key) => client.set(key, key.padEnd(100, '.'), 'NX'))
  const cache = createHotCache(client, {
    app: `idle-${process.pid}`,
    rules: [{ match: '*', threshold: 1, window }],
    local: { maxEntries: Math.max(copies, 10_000), maxBytes: 1 << 30 },
  })
  await cache.ready()
  await until(() => cache.stats().detectors === detectors)
  await holdAll(cache, keys)
  // The set-up's garbage is not the SDK's periodic work.
  await keptBytes()

  function checked<Figure>(figure: Figure): Figure {
    const now = cache.stats()
    if (now.hotKeys === copies && now.localEntries === copies && now.detectors === detectors) return figure
    throw new Error(
      `It ended with ${now.hotKeys} hot keys, ${now.localEntries} copies, ${now.detectors} detectors`,
    )
  }
  let turn = 0
  return {
    cpuShares: (count: number, periodMs: number) => cpuShares(count, periodMs).then(checked),
    /** Reads go round the keys at `readsPerSecond`. They give the periodic work something to do, and are not timed. */
    longestBlock(periodMs: number, readsPerSecond: number) {
      const first = turn
      return longestBlock(periodMs, (elapsedMs) => {
        const due = first + (elapsedMs * readsPerSecond) / 1000
        while (turn < due) void cache.client.get(keys[turn++ % copies] as string)
      }).then(checked)
    },
  }
}
