import { setTimeout } from 'node:timers/promises'

export interface UntilOptions {
  /** Milliseconds. Default 15,000. */
  timeout?: number
  /** What is being waited for. Default: the condition's source text. */
  message?: string
}

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>

const LONGEST_POLL_MS = 20
const TIMED_OUT = Symbol('timed out')

export function sleep(ms: number): Promise<void> {
  return setTimeout(ms)
}

/**
 * Polls `condition` and resolves to its first truthy value. A throw counts as "not yet", and the last
 * one becomes the cause of the time-out, which also ends a condition that never settles.
 */
export async function until<T>(
  condition: () => T | Promise<T>,
  { timeout = 15_000, message = String(condition) }: UntilOptions = {},
): Promise<Truthy<T>> {
  const deadline = performance.now() + timeout
  let cause: unknown
  for (let pause = 1; ; pause = Math.min(pause * 2, LONGEST_POLL_MS)) {
    let timer: NodeJS.Timeout | undefined
    const timedOut = new Promise<typeof TIMED_OUT>((resolve) => {
      timer = globalThis.setTimeout(resolve, Math.max(deadline - performance.now(), 100), TIMED_OUT)
    })
    try {
      const value = await Promise.race([condition(), timedOut])
      if (value && value !== TIMED_OUT) return value as Truthy<T>
    } catch (error) {
      cause = error
    } finally {
      clearTimeout(timer)
    }
    if (performance.now() >= deadline) {
      throw new Error(`Timed out after ${timeout} ms waiting for: ${message}`, { cause })
    }
    await sleep(pause)
  }
}
