// What this process uses.
import { setImmediate } from 'node:timers/promises'
import { GCProfiler, getHeapStatistics } from 'node:v8'

/** User and system time of every thread. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

function usedBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics()
  return used_heap_size + external_memory
}

/** The heap and buffers that survive a collection. Only in a process that `startRemote` started. */
export async function keptBytes(): Promise<number> {
  if (!globalThis.gc) throw new Error('Node needs --expose-gc')
  globalThis.gc()
  // Buffers are freed after the collection that finds them dead.
  await setImmediate()
  globalThis.gc()
  return usedBytes()
}

/** The heap and buffers that `work` takes, garbage included: the growth, plus what was collected meanwhile. */
export async function allocatedBytes(work: () => Promise<unknown>): Promise<number> {
  const profiler = new GCProfiler()
  profiler.start()
  const before = usedBytes()
  await work()
  let bytes = usedBytes() - before
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    const [from, to] = [beforeGC.heapStatistics, afterGC.heapStatistics]
    bytes += from.usedHeapSize + from.externalMemory - to.usedHeapSize - to.externalMemory
  }
  return Math.max(bytes, 0)
}
