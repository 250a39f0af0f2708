import type { Clock } from '../../base/clock.js'
import { deferred } from '../../base/deferred.js'
import { HotkeepError } from '../../base/errors.js'
import type { Events } from '../../base/events.js'
import { newToken } from '../../base/token.js'
import type { Codec } from '../../codec/codec.js'
import type { Coherence } from '../../coherence/coherence.js'
import type { Hotness } from '../../hotness/hotness.js'
import type { Closing } from '../closing.js'
import { UnconfirmedError } from '../errors.js'
import type { Filters } from '../filters/filters.js'
import { RESERVED, withPlainKeys } from '../keys.js'
import { lifetimeOf, longestLifeOf } from '../lifetime.js'
import type { Fallback } from '../load/fallback.js'
import type { EntrySettings } from '../options.js'
import { DeclaredFamilies } from '../store/members.js'
import type { EntryStore } from '../store/store.js'
import { stampsOf } from '../store/versions.js'
import type { Deletions } from './deletions.js'
import type { Intent, Journal } from './journal.js'
import type { KeyStates } from './key-states.js'
import { runAsWrite } from './scope.js'

export interface Write {
  key: string
  value: unknown
  versions: readonly string[]
  settings: EntrySettings
  confirm: boolean
}

export interface WritesDeps {
  store: EntryStore
  states: KeyStates
  deletions: Deletions
  journal: Journal
  filters: Filters
  fallback: Pick<Fallback, 'forgetAll'>
  hotness: Pick<Hotness, 'write' | 'served'>
  coherence: Pick<Coherence, 'confirm'>
  codec: Codec
  events: Events
  clock: Clock
  closing: Closing
}

/** Sets and invalidations. Each resolves when Redis has confirmed it, and otherwise rejects and keeps trying. */
export class Writes {
  readonly families = new DeclaredFamilies()
  readonly #deps: WritesDeps

  constructor(deps: WritesDeps) {
    this.#deps = deps
  }

  /**
   * Writes an entry in two steps: it forces a claim, and then stores under that claim. A single SET that
   * timed out could still arrive after a later invalidation, and bring the value back. Here, a late store
   * finds its claim gone, and a late claim leaves no value. If the write fails, the old value is invalidated,
   * since it is out of date.
   */
  async set(write: Write): Promise<void> {
    const { store, states, deletions, hotness, coherence, codec, closing } = this.#deps
    const { key, value, versions, settings } = write
    closing.checkOpen()
    const [name, token, lastsMs] = [store.prefix + key, newToken(), longestLifeOf(settings)]
    const put = async () => {
      let payload: Buffer | undefined
      try {
        payload = codec.encode(value)
        hotness.served(key, payload.length)
        const [, current, others] = await Promise.all([
          store.forceClaim(token, name),
          store.stamp([write], lastsMs),
          deletions.deleteOtherVersions([name]),
        ])
        const stamps = stampsOf(versions, current)
        if (stamps instanceof Error) throw stamps
        await store.put(token, [{ name, stamps, payload, ...lifetimeOf(value, settings) }], current, lastsMs)
        deletions.remember(name, token)
        return others
      } catch (error) {
        deletions.deleteLater(name)
        throw payload ? new UnconfirmedError('a set, so the entry will be invalidated', error) : error
      }
    }
    hotness.write(key)
    const others = await closing.waitFor(states.during([name], put))
    if (write.confirm && store.isShared) await coherence.confirm([name, ...others])
  }

  /**
   * The copies of the keys are gone when this returns its promise. Under `againAfter`, `onRepeated` is told
   * whether Redis confirmed the second invalidation.
   */
  async invalidate(
    { ids: given, againMs, additions }: Intent,
    confirm: boolean,
    onRepeated?: (isConfirmed: boolean) => void,
  ): Promise<void> {
    const { store, deletions, filters, hotness, coherence, closing } = this.#deps
    closing.checkOpen()
    const ids = this.families.withMembers(given)
    for (const id of ids) if (!id.startsWith(RESERVED)) hotness.write(id)
    const names = ids.map((id) => store.prefix + id)
    if (againMs !== undefined) this.#repeat(ids, againMs, onRepeated)
    const [deleted] = await Promise.all([
      closing.waitFor(deletions.delete(names)),
      additions && filters.named(additions[0]).add(additions[1]),
    ])
    if (confirm && store.isShared) await coherence.confirm(withPlainKeys(store.prefix, deleted))
  }

  /** Every entry whose key starts with `prefix`, found by a scan. */
  async invalidatePrefix(prefix: string): Promise<void> {
    const { store, deletions, fallback, closing } = this.#deps
    closing.checkOpen()
    fallback.forgetAll()
    await deletions.sweep({ prefix: store.prefix + prefix })
  }

  /**
   * Runs a write to the database, then invalidates: also if the write throws, as it may have committed.
   * A failed invalidation is an event, not a rejection, so that no caller repeats a committed write.
   */
  invalidateAfter<Result>(
    write: () => Result | PromiseLike<Result>,
    intent: Intent,
    confirm: boolean,
  ): Promise<Result> {
    const { journal, events, closing } = this.#deps
    const report = (error: unknown) => {
      events.emit(
        'error',
        error instanceof HotkeepError ? error : new UnconfirmedError('an invalidation', error),
      )
      return false
    }
    return closing.keepOpenFor(async () => {
      const end = await journal.record({ ...intent, ids: this.families.withMembers(intent.ids) })
      try {
        return await runAsWrite(write)
      } finally {
        const repeated = intent.againMs === undefined ? undefined : deferred<boolean>()
        const isConfirmed = await this.invalidate(intent, confirm, repeated?.resolve).then(() => true, report)
        void closing.waitFor(end(isConfirmed && (repeated?.promise ?? true)))
      }
    })
  }

  /**
   * Schedules the second invalidation of `againAfter`. If the cache closes first, it runs at that moment. The
   * database's replica may lag beyond that, so another instance is left to make it on time too.
   */
  #repeat(ids: string[], afterMs: number, onEnd?: (isConfirmed: boolean) => void): void {
    const { store, deletions, journal, events, clock, closing } = this.#deps
    const dueAt = clock.now() + afterMs
    const again = () => {
      cancel()
      closing.hooks.delete(atClose)
      return deletions.delete(ids.map((id) => store.prefix + id)).then(
        () => onEnd?.(true),
        (error: UnconfirmedError) => {
          events.emit('error', error)
          onEnd?.(false)
        },
      )
    }
    const atClose = () => Promise.all([journal.handOver(ids, dueAt - clock.now()), again()])
    const cancel = store.schedule(afterMs, again, false)
    closing.hooks.add(atClose)
  }
}
