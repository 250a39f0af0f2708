import type { Logger } from 'pino'
import type { ReconcileOptions } from './reconcile.js'

const PROGRESS_MS = 5000

/** Callbacks that log each difference, and the progress now and then. */
export function logging(log: Logger): ReconcileOptions {
  let loggedAt = performance.now()
  return {
    onDifference: (difference) => log.warn(difference, 'An entry differs from the database'),
    onProgress({ skipped: _, ...counts }) {
      if (performance.now() - loggedAt < PROGRESS_MS) return
      loggedAt = performance.now()
      log.info(counts, 'Reconciling')
    },
  }
}
