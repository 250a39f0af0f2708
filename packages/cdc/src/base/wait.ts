import { setTimeout as sleep } from 'node:timers/promises'

const LONGEST_PAUSE_MS = 50

/** Asks until the answer is yes: at once, and then less and less often. Rejects when the signal aborts. */
export async function poll(isDone: () => Promise<boolean>, signal: AbortSignal): Promise<void> {
  for (let tries = 0; !(await isDone()); tries++) {
    await sleep(Math.min(tries / 4, LONGEST_PAUSE_MS), undefined, { signal })
  }
}

/** Waits, and returns whether the signal let it finish. */
export function rest(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false)
}
