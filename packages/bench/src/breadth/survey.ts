import type { Remote } from '../harness/remote.js'
import type { Row } from './growth.js'
import type { Sampler } from './sampler.js'

/** The row for the group's state itself. It has memory and no time. */
export const SET_UP = '(the set-up)'

/** Milliseconds after which a step counts as hung. */
export interface Limits {
  setUp: number
  call: number
}

function within<Result>(ms: number, work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, ms, new Error(`no answer in ${ms / 1000} s`))
    work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}

/**
 * Samples each call of a group at each size. A call that fails, hangs or ends the process is left out of the
 * larger sizes, and the others go on in a new process. A set-up that fails ends the group.
 */
export async function survey(
  start: () => Promise<Remote<Sampler>>,
  sizes: number[],
  limits: Limits,
): Promise<Row[]> {
  const setUpRow: Row = { call: SET_UP, samples: [] }
  const rows = new Map<string, Row>()
  const fail = (row: Row, size: number, error: unknown) => {
    row.failure = `at ${size}: ${error instanceof Error ? error.message : error}`
  }
  let remote = await start()
  for (const size of sizes) {
    const setUp = () => within(limits.setUp, remote.call('setUp', size))
    try {
      const { names, bytes } = await setUp()
      setUpRow.samples.push({ bytes })
      for (const call of names) {
        const row = rows.get(call) ?? { call, samples: [] }
        rows.set(call, row)
        if (row.failure) continue
        try {
          row.samples.push(await within(limits.call, remote.call('sample', call)))
        } catch (error) {
          fail(row, size, error)
          await remote.kill()
          remote = await start()
          await setUp()
        }
      }
      await within(limits.setUp, remote.call('tearDown'))
    } catch (error) {
      fail(setUpRow, size, error)
      break
    }
  }
  await remote.kill()
  return [...rows.values(), setUpRow]
}
