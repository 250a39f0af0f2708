import { clearTimeout } from 'node:timers'
import { later } from '../base/background.js'
import { UnconfirmedError } from './errors.js'
import { scanNames } from './inspect.js'
import { RESERVED } from './keys.js'
import type { InvalidateSettings } from './options.js'
import type { Parts } from './parts.js'
import { RecentWrites } from './recent-writes.js'

/** With their plain keys, they fill one message. */
const KEYS_PER_STEP = 500
/** Steps in flight: enough to keep Redis busy, few enough to let this instance's reads in between. */
const STEPS_AT_ONCE = 8
const RETRY_MS = 100

/** Deletes entries and versions, tells every instance, and keeps at it until Redis confirms. */
export class Invalidator {
  readonly recent: RecentWrites
  readonly #parts: Parts
  #retryTimer: NodeJS.Timeout | undefined

  constructor(parts: Parts) {
    this.#parts = parts
    this.recent = new RecentWrites(parts, (name) => this.#deleteAgain(name))
    parts.beforeClose.add(() => this.#lastTry())
  }

  /** `ids` are callers' keys, or the ids of versions. Their copies are gone when this returns its promise. */
  async invalidate(ids: string[], { confirm, againMs }: InvalidateSettings): Promise<void> {
    const { hotness, coherence, prefix } = this.#parts
    this.#parts.checkOpen()
    for (const id of ids) if (!id.startsWith(RESERVED)) hotness.write(id)
    const names = ids.map((id) => prefix + id)
    if (againMs !== undefined) this.#repeat(names, againMs)
    await this.#parts.finishing(this.#delete(names))
    if (confirm) await coherence.confirm(this.#withPlainKeys(names))
  }

  /** Every entry whose key starts with `keyPrefix`, found by a scan. */
  async invalidatePrefix(keyPrefix: string): Promise<void> {
    const { fallback, tier, unconfirmed, prefix } = this.#parts
    this.#parts.checkOpen()
    fallback.forgetAll()
    try {
      await this.#sweep(prefix + keyPrefix)
    } catch (error) {
      unconfirmed.add('prefixes', prefix + keyPrefix, prefix)
      tier.dropAll()
      this.#retryLater()
      throw error instanceof UnconfirmedError ? error : new UnconfirmedError('an invalidation', error)
    }
  }

  /** Deletes the key in the background, and bypasses it until then. */
  distrust(name: string): void {
    const { unconfirmed, prefix, tier } = this.#parts
    const hadAll = unconfirmed.prefixes.has(prefix)
    unconfirmed.add('names', name, prefix)
    if (!hadAll && unconfirmed.prefixes.has(prefix)) tier.dropAll()
    this.#retryLater()
  }

  #deleteAgain(name: string): void {
    this.distrust(name)
    this.#parts.tier.drop(name)
  }

  #delete(names: string[]): Promise<void> {
    const { tier, writes, prefix } = this.#parts
    const dropPlainCopies = () => {
      for (const name of names) tier.drop(name.slice(prefix.length))
    }
    dropPlainCopies()
    return writes.during(names, () => this.#unlinkAll(names).finally(dropPlainCopies))
  }

  async #unlinkAll(names: string[]): Promise<void> {
    let next = 0
    let failure: unknown
    const work = async () => {
      while (next < names.length) {
        const step = names.slice(next, next + KEYS_PER_STEP)
        next += KEYS_PER_STEP
        failure = (await this.#unlink(step)) ?? failure
      }
    }
    await Promise.all(
      Array.from({ length: Math.min(STEPS_AT_ONCE, Math.ceil(names.length / KEYS_PER_STEP)) }, work),
    )
    if (failure) throw new UnconfirmedError('an invalidation, which will be tried again', failure)
  }

  /** Resolves to the failure, if any. The keys of a node that answered are done with even then. */
  async #unlink(names: string[]): Promise<unknown> {
    const { commands, announcer, unconfirmed } = this.#parts
    const { serial } = unconfirmed
    const failed = new Set<string>()
    const unlinks = commands.group(names, String, KEYS_PER_STEP).map((group) =>
      commands.send(group[0] as string, 'unlink', group).catch((error: unknown) => {
        for (const name of group) failed.add(name)
        throw error
      }),
    )
    let failure: unknown
    try {
      await announcer.announceWith(this.#withPlainKeys(names), Promise.all(unlinks))
    } catch (error) {
      failure = error
      await Promise.allSettled(unlinks)
      const deleted = names.filter((name) => !failed.has(name))
      if (failed.size === 0) for (const name of names) failed.add(name)
      else if (deleted.length > 0) await announcer.announceChange(this.#withPlainKeys(deleted))
    }
    for (const name of names) {
      if (failed.has(name)) this.distrust(name)
      else {
        unconfirmed.clear('names', name, serial)
        this.recent.add(name)
      }
    }
    return failure
  }

  /** The copies that `cache.client` has of the caller's own keys go too. Those keys are never deleted (P10). */
  #withPlainKeys(names: string[]): string[] {
    const ids = names.map((name) => name.slice(this.#parts.prefix.length))
    return names.concat(ids.filter((id) => !id.startsWith(RESERVED)))
  }

  async #sweep(prefix: string): Promise<void> {
    const { unconfirmed } = this.#parts
    const { serial } = unconfirmed
    for await (const names of scanNames(this.#parts, prefix)) await this.#delete(names)
    unconfirmed.clear('prefixes', prefix, serial)
  }

  /** A closing cache runs it early rather than never. */
  #repeat(names: string[], afterMs: number): void {
    const { beforeClose, events } = this.#parts
    const again = () => {
      clearTimeout(timer)
      beforeClose.delete(again)
      return this.#delete(names).catch((error: UnconfirmedError) => events.emit('error', error))
    }
    const timer = later(afterMs, again)
    beforeClose.add(again)
  }

  #retryLater(): void {
    if (this.#parts.closed) return
    this.#retryTimer ??= later(RETRY_MS, async () => {
      await this.#retry()
      this.#retryTimer = undefined
      if (this.#parts.unconfirmed.size > 0) this.#retryLater()
    })
  }

  /** Goes on for as long as it gets anywhere. What fails moves to the back, so one dead node blocks no other. */
  async #retry(): Promise<void> {
    const { unconfirmed } = this.#parts
    for (let before = Number.POSITIVE_INFINITY; unconfirmed.names.size < before; ) {
      before = unconfirmed.names.size
      const step: string[] = []
      for (const name of unconfirmed.names.keys()) if (step.push(name) === KEYS_PER_STEP) break
      if (step.length > 0) await this.#unlink(step)
    }
    for (const prefix of [...unconfirmed.prefixes.keys()]) await this.#sweep(prefix).catch(() => {})
  }

  async #lastTry(): Promise<void> {
    const { unconfirmed, events } = this.#parts
    clearTimeout(this.#retryTimer)
    await this.#retry()
    if (unconfirmed.size === 0) return
    events.fail('INVALIDATIONS_LOST', `The cache closed with ${unconfirmed.size} invalidations unconfirmed`)
  }
}
