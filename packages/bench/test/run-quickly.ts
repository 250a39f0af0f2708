import { onTestFinished, vi } from 'vitest'
// The built file, because it starts processes from the scripts beside it.
import { runSuite } from '../dist/harness/run-suite.js'

/** Runs the parts of a suite whose names contain `only` at tiny sizes, and returns their results unprinted. */
export async function runQuickly(suite, only = '') {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  onTestFinished(() => log.mockRestore())
  const results = []
  await runSuite(suite, { quick: true, only }, (result) => results.push(result))
  return results
}
