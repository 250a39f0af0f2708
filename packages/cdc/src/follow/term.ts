import { HotkeepError, type Problems } from 'hotkeep/protocol'
import { rest } from '../base/wait.js'
import type { Context } from '../context/context.js'
import type { Checkpoint, Ledger } from '../context/ledger.js'
import type { Shape } from '../mapping/mapping.js'
import { type Catalog, Gap, type Mark, type Stream } from '../source/source.js'
import { jobOf, versionOf } from './job.js'
import { type Counts, Pipeline } from './pipeline.js'
import { Table } from './table.js'

const SAVE_MS = 250
const INSPECT_MS = 1000
const LONGEST_INSPECT_MS = 10_000
const MAX_SILENCE_MS = 60_000
export const MISCONFIGURED = 'Some changes cannot be followed exactly'

/** What lasts from one term to the next. */
export interface Office {
  context: Context
  ledger: Ledger
  counts: Counts
  problems: Problems
  /** Set from when a gap is found until a checkpoint beyond it is saved. */
  gap: Gap | undefined
  /** The last shape of each table, which outlasts a DROP TABLE. */
  shapes: Map<string, Shape>
}

/** Ends a term for no fault. */
export class Reshaped extends Error {}

/**
 * One unbroken stretch of leading: from the stored checkpoint until anything fails. There is no other
 * way to recover, so a crash, a failover and a lost connection all take the same, tested path.
 */
export class Term {
  pipeline: Pipeline | undefined
  readonly #office: Office
  readonly #abort = new AbortController()
  /** Set once the stream is open. */
  #open: { stream: Stream; from: Mark } | undefined
  #about: Omit<Checkpoint, keyof Mark> | undefined
  #saving: Promise<void> = Promise.resolve()

  constructor(office: Office) {
    this.#office = office
  }

  /** Resolves to the reason why it ended. `onFollowing` is called once its first checkpoint is saved. */
  async run(stop: AbortSignal, onFollowing: () => void): Promise<unknown> {
    const { redis } = this.#office.context
    const end = (reason: unknown) => this.#abort.abort(reason)
    // The next connection may reach a server that has lost what the last one confirmed.
    const onClose = () => end(new HotkeepError('UNAVAILABLE', 'the connection to Redis was lost'))
    const onStop = () => void this.#save().then(() => end(stop.reason), end)
    redis.on('close', onClose)
    stop.addEventListener('abort', onStop)
    await Promise.all([this.#every(SAVE_MS, () => this.#save()), this.#follow(onFollowing).catch(end)])
    redis.off('close', onClose)
    stop.removeEventListener('abort', onStop)
    return this.#abort.signal.reason
  }

  async #follow(onFollowing: () => void): Promise<void> {
    const { context, ledger, counts, shapes } = this.#office
    const { source, settings } = context
    const catalog = await source.inspect(true)
    this.#report(catalog)
    ledger.job = jobOf(settings, catalog.server)
    const saved = ledger.checkpoint
    const masters = await ledger.masters()
    const { mark, gap } = await this.#start(catalog, saved)
    const hasFailedOver = saved?.masters.some((id) => !masters.includes(id))

    const tables = new Map<string, Table>()
    const versions: Record<string, string> = {}
    const pipeline = new Pipeline(context, tables, counts, this.#abort)
    for (const mapping of settings.mappings) {
      const { table } = mapping
      const shape = catalog.shapes.get(table)
      tables.set(table, new Table(mapping, shape, shapes.get(table)))
      if (shape) shapes.set(table, shape)
      versions[table] = versionOf(mapping, shape)
      if (gap) pipeline.retire(table, gap.message, true)
      else if (hasFailedOver)
        pipeline.retire(table, 'a Cluster master was replaced, and may have lost invalidations', true)
      else if (versions[table] !== saved?.tables[table])
        pipeline.retire(table, 'its definition or its mapping has changed', true)
    }
    this.pipeline = pipeline
    this.#about = { tables: versions, masters }

    const watching = this.#every(
      INSPECT_MS,
      async () => {
        if (!this.#open) return
        await this.#open.stream.check?.()
        const now = await source.inspect()
        this.#report(now)
        if (now.version !== catalog.version) throw new Reshaped()
        if (pipeline.silence > MAX_SILENCE_MS) throw new Error('the database has stopped sending its log')
      },
      LONGEST_INSPECT_MS,
    )
    await pipeline.run(
      mark,
      () => catalog.follow(mark, pipeline),
      (stream) => {
        this.#open = { stream, from: mark }
        this.#save().then(onFollowing, (error: unknown) => this.#abort.abort(error))
      },
    )
    await watching
  }

  /** After a gap, the new mark is taken before anything is retired, so that no change falls between the two. */
  async #start(catalog: Catalog, saved: Checkpoint | undefined): Promise<{ mark: Mark; gap?: Gap }> {
    const office = this.#office
    try {
      if (!saved) throw new Gap('there is no checkpoint: this is the first start, or Redis has lost it')
      if (office.gap) throw office.gap
      await catalog.verify(saved)
      return { mark: { log: saved.log, position: saved.position, stamp: saved.stamp } }
    } catch (gap) {
      if (!(gap instanceof Gap)) throw gap
      office.gap = gap
      office.counts.gaps++
      office.context.log.warn(
        { cause: gap.message },
        'Changes may have been missed, so every mapped entry is retired',
      )
      return { mark: await catalog.freshMark(this.#abort.signal), gap }
    }
  }

  /** One at a time. The mark is read first, so the masters are seen after they confirmed it. */
  #save(): Promise<void> {
    this.#saving = this.#saving.then(async () => {
      const { ledger } = this.#office
      const mark = this.pipeline?.confirmed
      const about = this.#about
      const masters = await ledger.masters()
      if (about?.masters.some((id) => !masters.includes(id))) throw new Error('a Cluster master was replaced')
      if (about) about.masters = masters
      this.#abort.signal.throwIfAborted()
      await ledger.save(mark && about && { ...mark, ...about })
      if (mark) this.#office.gap = undefined
      this.#open?.stream.confirm?.(mark ?? this.#open.from)
    })
    return this.#saving
  }

  /** A table that is dropped or spoilt after the start must not stop the others from being followed. */
  #report({ problems: found }: Catalog): void {
    const { problems } = this.#office
    if (found.length > 0) problems.raise(MISCONFIGURED, found.join(' '))
    else problems.clear(MISCONFIGURED)
  }

  /** With `longestMs`, slow work is done less often, so that it takes about a tenth of the time. */
  async #every(ms: number, work: () => Promise<void>, longestMs = ms): Promise<void> {
    for (let pause = ms; await rest(pause, this.#abort.signal); ) {
      const start = performance.now()
      await work().catch((error: unknown) => this.#abort.abort(error))
      pause = Math.min(Math.max(ms, 10 * (performance.now() - start)), longestMs)
    }
  }
}
