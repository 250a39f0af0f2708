import { sleep } from '@hotkeep/testkit'
import pg from 'pg'
import { ABSENT, type Change, MS, now } from '../history/events.js'
import { MAX_LOADS, ROWS, WORKERS } from './plan.js'
import { keepReading, repeat, type Workload } from './workload.js'

/** Longer than any run, so that expiry never excuses a load. */
const OPTIONS = { ttl: 'never' } as const
/** No fault holds a caller up for this long: at worst it waits out a claim, and then a deadline or two. */
const LONG_WAIT_MS = 10_000
const WAYS: Change['how'][] = ['invalidate', 'invalidateAfter', 'confirm', 'set']

/** The id of the load or the `set` that made it. */
interface Value {
  id: number
}

/** Reads rows of PostgreSQL through `getOrLoad`, and changes this worker's own share of them. */
export class EntryLoad {
  readonly #workload: Workload
  readonly #database: pg.Pool
  #running = 0

  constructor(workload: Workload) {
    this.#workload = workload
    this.#database = new pg.Pool({ connectionString: workload.plan.databaseUrl, max: MAX_LOADS })
  }

  start(): void {
    const workload = this.#workload
    const { cache, dice, plan } = workload
    for (const row of ROWS) {
      const one = async (asked: number) => [
        await cache.getOrLoad(row, async () => (await this.#load([row], asked)).get(row), OPTIONS),
      ]
      keepReading(workload, () => this.#read([row], one))
    }
    keepReading(workload, () => {
      const rows = dice.shuffle(ROWS).slice(0, 3)
      return this.#read(rows, (asked) =>
        cache.getOrLoadMany(rows, (missing) => this.#load(missing, asked), OPTIONS),
      )
    })
    for (const row of ROWS.filter((_, index) => index % WORKERS === plan.seat)) {
      repeat(workload, 20, 1200, async () => {
        // Two changes in quick succession make the second overtake the load that the first has caused.
        for (let left = dice.pick([1, 2]); left > 0 && workload.isWriting; left--) {
          await this.#change(row, dice.pick(WAYS))
          await sleep(dice.between(10, 60))
        }
      })
    }
  }

  async #read(rows: string[], read: (asked: number) => Promise<(Value | undefined)[]>): Promise<boolean> {
    const { recorder } = this.#workload
    const [start, turn] = [now(), recorder.turn()]
    let error: string | undefined
    let local = false
    try {
      const values = await read(start)
      for (const [at, key] of rows.entries()) {
        local = recorder.answered({ source: 'entry', key, start }, turn, values[at]?.id ?? ABSENT)
      }
    } catch (failure) {
      error = String(failure)
    }
    if (!local && (error !== undefined || now() - start > LONG_WAIT_MS * MS)) {
      recorder.log({ type: 'wait', process: recorder.process, key: rows.join(), start, end: now(), error })
    }
    return local
  }

  /** It dawdles between reading and returning, which is where a stale fill comes from. */
  async #load(keys: string[], asked: number): Promise<Map<string, Value>> {
    const { recorder, dice } = this.#workload
    const begun = { process: recorder.process, asked, start: now(), running: ++this.#running }
    try {
      const query = 'SELECT key, version FROM items WHERE key = ANY($1)'
      const { rows } = await this.#database.query<{ key: string; version: number }>(query, [keys])
      await sleep(dice.between(0, 100))
      const loads = rows.map((row) => ({
        type: 'load' as const,
        id: recorder.nextId(),
        ...row,
        ...begun,
        end: now(),
      }))
      recorder.log(...loads)
      return new Map(loads.map(({ key, id }) => [key, { id }]))
    } finally {
      this.#running--
    }
  }

  async #change(key: string, how: Change['how']): Promise<void> {
    const { cache, recorder } = this.#workload
    // The time serves as the version: it rises across the lives of a worker too.
    const [id, version] = [recorder.nextId(), now()]
    recorder.log({ type: 'change', process: recorder.process, id, key, start: version, version, how })
    const commit = () =>
      this.#database.query('UPDATE items SET version = $2 WHERE key = $1 AND version < $2', [key, version])
    let isAcknowledged = true
    const failed = () => {
      isAcknowledged = false
    }
    if (how === 'invalidateAfter') {
      // It reports a failed invalidation as an event, not by rejecting.
      const { errors } = cache.stats()
      await cache.invalidateAfter(key, commit)
      if (cache.stats().errors > errors) failed()
    } else {
      await commit()
      if (how === 'set') await cache.set(key, { id }, OPTIONS).catch(failed)
      else await cache.invalidate(key, { confirm: how === 'confirm' }).catch(failed)
    }
    if (isAcknowledged) recorder.log({ type: 'ack', id, end: now() })
  }
}
