import { sleep } from '@hotkeep/testkit'
import pg from 'pg'
import { ABSENT, type Change, MS, now } from '../history/events.js'
import { ENTRY_SEATS, MAX_LOADS, ROWS } from './plan.js'
import { FILTER, OPTIONS, type RowKind, rowKinds, type Value } from './rows.js'
import { keepReading, repeat, type Workload } from './workload.js'

/** No fault holds a caller up for this long: at worst it waits out a claim, and then a deadline or two. */
const LONG_WAIT_MS = 10_000
/** Rows of these kinds are loaded again with no change: by a refresh, for each version, or when a tag is in doubt. */
const RELOADED = /^(refreshed|member|late|orphan):/
const FILTER_SIZE = { capacity: 10_000, errorRate: 1e-6 }

/** Reads rows of PostgreSQL through `getOrLoad`, and changes this worker's own share of them. */
export class EntryLoad {
  readonly #workload: Workload
  readonly #database: pg.Pool
  readonly #kinds: Record<string, RowKind>
  #running = 0

  constructor(workload: Workload) {
    this.#workload = workload
    this.#database = new pg.Pool({ connectionString: workload.plan.databaseUrl, max: 2 * MAX_LOADS })
    this.#kinds = rowKinds(workload.cache, workload.plan.seat)
  }

  start(): void {
    const workload = this.#workload
    const { cache, dice, plan } = workload
    for (const row of ROWS) {
      const one = async (asked: number) => [
        await this.#kindOf(row).read(row, (rows) => this.#load(rows, asked)),
      ]
      keepReading(workload, () => this.#read([row], one))
    }
    const plainRows = ROWS.filter((row) => row.startsWith('row:'))
    keepReading(workload, () => {
      const rows = dice.shuffle(plainRows).slice(0, 3)
      return this.#read(rows, (asked) =>
        cache.getOrLoadMany(rows, (missing) => this.#load(missing, asked), OPTIONS),
      )
    })
    this.#keepInserting()
    for (const row of ROWS.filter((_, index) => index % ENTRY_SEATS === plan.seat)) {
      const { ways } = this.#kindOf(row)
      if (ways.length === 0) continue
      repeat(workload, 20, 2400, async () => {
        // Two changes in quick succession make the second overtake the load that the first has caused.
        for (let left = dice.pick([1, 2]); left > 0 && workload.isWriting; left--) {
          await this.#change(row, dice.pick(ways))
          await sleep(dice.between(10, 60))
        }
      })
    }
  }

  /** Resolves inside an `invalidateAfter` that has committed, and that never goes on. */
  beginLastWrite(): Promise<void> {
    const { cache, recorder, plan } = this.#workload
    const { id, commit } = this.#begin(`orphan:${plan.seat}`, 'killed')
    const { errors } = cache.stats()
    return new Promise((committed) => {
      void cache.invalidateAfter(`orphan:${plan.seat}`, async () => {
        const isNoted =
          cache.stats().errors === errors && cache.stats().openBreakers === 0 && cache.stats().serving
        await commit()
        if (isNoted) recorder.log({ type: 'ack', id, end: now() })
        await new Promise(() => committed())
      })
    })
  }

  #kindOf(row: string): RowKind {
    return this.#kinds[row.slice(0, row.indexOf(':'))] as RowKind
  }

  /** Inserts rows, and asks the filter for those that it has added. One that is ruled out reads as absent. */
  #keepInserting(): void {
    const { cache, recorder } = this.#workload
    const source = async () =>
      (await this.#database.query('SELECT key FROM items')).rows.map(({ key }) => key)
    const filter = cache.bloom(FILTER, { ...FILTER_SIZE, source })
    const added: string[] = []
    repeat(this.#workload, 100, 300, async () => {
      const key = `inserted:${recorder.nextId()}`
      await this.#database.query('INSERT INTO items VALUES ($1, 0)', [key])
      await filter.add(key).catch(() => {})
      const asked = added.slice(-50).concat(key)
      const [start, turn] = [now(), recorder.turn()]
      for (const [at, mayExist] of (await filter.mightHave(asked)).entries()) {
        if (!mayExist) recorder.answered({ source: 'entry', key: asked[at] as string, start }, turn, ABSENT)
      }
      added.push(key)
    })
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
        mayRepeat: RELOADED.test(row.key),

        end: now(),
      }))
      recorder.log(...loads)
      return new Map(loads.map(({ key, id }) => [key, { id }]))
    } finally {
      this.#running--
    }
  }

  #begin(key: string, how: Change['how']): { id: number; commit(): Promise<unknown> } {
    const { recorder } = this.#workload
    // The time serves as the version: it rises across the lives of a worker too.
    const [id, version] = [recorder.nextId(), now()]
    recorder.log({ type: 'change', process: recorder.process, id, key, start: version, version, how })
    const commit = () =>
      this.#database.query('UPDATE items SET version = $2 WHERE key = $1 AND version < $2', [key, version])
    return { id, commit }
  }

  async #change(key: string, how: Change['how']): Promise<void> {
    const { cache, recorder } = this.#workload
    const [kind, { id, commit }] = [this.#kindOf(key), this.#begin(key, how)]
    let isAcknowledged = true
    const failed = () => {
      isAcknowledged = false
    }
    if (how === 'invalidateAfter') {
      // It reports a failed invalidation as an event, not by rejecting.
      const { errors } = cache.stats()
      await kind.invalidateAfter(key, commit)
      if (cache.stats().errors > errors) failed()
    } else {
      await commit()
      if (how === 'set') await kind.set?.(key, { id }).catch(failed)
      else await kind.invalidate(key, { confirm: how === 'confirm' }).catch(failed)
    }
    if (isAcknowledged) recorder.log({ type: 'ack', id, end: now() })
  }
}
