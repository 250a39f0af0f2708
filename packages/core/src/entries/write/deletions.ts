import type { Clock } from '../../base/clock.js'
import type { Events } from '../../base/events.js'
import { At } from '../../codec/envelope.js'
import type { Identity } from '../../driver/identity.js'
import type { LocalTier } from '../../local/tier.js'
import { UnconfirmedError } from '../errors.js'
import { isFamilyVersion, isTagVersion, RESERVED } from '../keys.js'
import { underOtherVersions } from '../store/members.js'
import type { EntryStore } from '../store/store.js'
import type { KeyStates } from './key-states.js'
import { RecentWrites } from './recent-writes.js'
import type { Retries } from './retries.js'
import type { Range } from './unconfirmed.js'

/** This many entries, together with their plain keys, fill one invalidation message. */
const KEYS_PER_STEP = 500
/** Steps in flight: enough to keep Redis busy, few enough to let this instance's reads in between. */
const STEPS_AT_ONCE = 8

/**
 * Deletes entries and version keys. It retries through outages, and repeats the deletions that a failover or
 * a restart may have undone.
 */
export class Deletions {
  readonly #store: EntryStore
  readonly #states: KeyStates
  readonly #tier: LocalTier
  readonly #events: Events
  readonly #recent: RecentWrites
  readonly #retryLater: () => void
  /** Resolves once the sets that a new server may have lost have been checked. */
  #setsChecked: Promise<unknown> | undefined

  constructor(
    store: EntryStore,
    states: KeyStates,
    tier: LocalTier,
    events: Events,
    retries: Retries,
    clock: Clock,
  ) {
    this.#store = store
    this.#states = states
    this.#tier = tier
    this.#events = events
    this.#recent = new RecentWrites(clock)
    const { servers } = store
    servers.onServer((server, owns, address) => this.#repeatLostWrites(server, owns, address))
    // An idle instance would not reconnect by itself, and so would never learn that a server was replaced.
    const connectToServers = () => this.#recent.samples.map((name) => servers.open(name))
    events.on('serving', connectToServers)
    servers.onChange(connectToServers)
    const { unconfirmed } = states
    this.#retryLater = retries.add({
      isPending: () => unconfirmed.size > 0,
      attempt: () => this.#retry(),
      keysAtRisk: () => this.#recent.samplesAtRisk,
    })
  }

  /**
   * Deletes these keys, and the same members of a family under its other versions. Their copies are gone when this
   * returns its promise. It resolves to all the names, or rejects with `UnconfirmedError` and keeps trying.
   */
  delete(names: string[]): Promise<string[]> {
    const dropPlainCopies = () => {
      for (const name of names) this.#tier.drop(name.slice(this.#store.prefix.length))
    }
    dropPlainCopies()
    return this.#states.during(names, () => this.#inSteps(names).finally(dropPlainCopies))
  }

  /**
   * Deletes the same members under their family's other versions, and resolves to the names that it deleted.
   */
  async deleteOtherVersions(names: string[]): Promise<string[]> {
    const { prefix } = this.#store
    const keys = names.map((name) => name.slice(prefix.length))
    const others = (await underOtherVersions(this.#store, keys)).map((id) => prefix + id)
    if (others.length > 0) await this.#states.during(others, () => this.#unlink(others))
    return others
  }

  /** Deletes what a scan finds. It rejects, and keeps trying, as `delete` does. */
  async sweep(range: Range): Promise<void> {
    try {
      await this.#sweep(range)
    } catch (error) {
      this.#sweepLater(range)
      throw error instanceof UnconfirmedError ? error : new UnconfirmedError('an invalidation', error)
    }
  }

  /** Deletes the key in the background, and bypasses it until then. */
  deleteLater(name: string): void {
    if (this.#states.unconfirmed.addName(name)) this.#tier.dropAll()
    this.#tier.drop(name)
    this.#retryLater()
  }

  /** Records a write that Redis has confirmed, in case a failover undoes it. A `set` passes its token. */
  remember(name: string, token?: string): void {
    this.#recent.add(name, this.#store.servers.of(name), token)
  }

  #sweepLater(range: Range): void {
    this.#states.unconfirmed.addRange(range)
    this.#tier.dropAll()
    this.#retryLater()
  }

  async #inSteps(names: string[]): Promise<string[]> {
    const others: string[][] = []
    let next = 0
    let failure: unknown
    const work = async () => {
      while (next < names.length) {
        const step = names.slice(next, next + KEYS_PER_STEP)
        next += KEYS_PER_STEP
        await this.#step(step).then(
          (found) => others.push(found),
          (error: unknown) => (failure = error),
        )
      }
    }
    await Promise.all(
      Array.from({ length: Math.min(STEPS_AT_ONCE, Math.ceil(names.length / KEYS_PER_STEP)) }, work),
    )
    if (failure) throw new UnconfirmedError('an invalidation, which will be tried again', failure)
    return names.concat(others.flat())
  }

  async #step(names: string[]): Promise<string[]> {
    const [own, others] = await Promise.allSettled([this.#unlink(names), this.deleteOtherVersions(names)])
    if (others.status === 'rejected') {
      for (const name of names) this.deleteLater(name)
      throw others.reason
    }
    if (own.status === 'rejected') throw own.reason
    return others.value
  }

  async #unlink(names: string[]): Promise<void> {
    const { unconfirmed } = this.#states
    const { serial } = unconfirmed
    const { failed, cause } = await this.#store.unlink(names)
    for (const name of names) {
      if (failed.has(name)) this.deleteLater(name)
      else {
        unconfirmed.clearName(name, serial)
        this.remember(name)
      }
    }
    if (failed.size > 0) throw cause
  }

  async #sweep(range: Range): Promise<void> {
    const { prefix, matches } = range
    const isWanted = (name: string) => {
      const id = name.slice(this.#store.prefix.length)
      if (!id.startsWith(RESERVED)) return matches?.(name) ?? true
      return (isTagVersion(id) || isFamilyVersion(id)) && matches?.(name) === true
    }
    await this.#store.sweep(async () => {
      for await (const names of this.#store.scan(prefix)) await this.delete(names.filter(isWanted))
    })
    this.#states.unconfirmed.ranges.delete(range)
  }

  /**
   * Repeats the writes that a new server may have lost. It runs before any read on that server is answered,
   * so this instance never sees a value that it has deleted.
   */
  #repeatLostWrites(server: Identity, owns: (name: string) => boolean, address: string): void {
    const { reads, prefix } = this.#store
    const { names: deleted, sets, matches } = this.#recent.takeWritesAtRisk(server, owns)
    for (const name of deleted) this.deleteLater(name)
    if (matches) {
      this.#sweepLater({ prefix, matches })
      this.#events.fail(
        'WRITES_IN_DOUBT',
        `${address} is another server now, so a scan repeats the latest invalidations`,
      )
    }
    const names = [...sets.keys()]
    const checkSets = async () => {
      for (const [place, found] of (await reads.get(names)).entries()) {
        const name = names[place] as string
        const id = Buffer.isBuffer(found) ? found.toString('latin1', At.id, At.holder) : undefined
        if (id === sets.get(name)) this.remember(name, id)
        else if (found !== null) this.deleteLater(name)
      }
    }
    if (names.length === 0) return
    const checked = this.#states.during(names, checkSets)
    this.#setsChecked = Promise.all([this.#setsChecked, checked]).then(() => {})
  }

  /**
   * Retries the unconfirmed deletions until a step makes no progress. A key that fails moves to the back of
   * the queue, so one dead node does not block the others.
   */
  async #retry(): Promise<void> {
    await this.#setsChecked
    const { names, ranges } = this.#states.unconfirmed
    for (let before = Number.POSITIVE_INFINITY; names.size < before; ) {
      before = names.size
      const step: string[] = []
      for (const name of names.keys()) if (step.push(name) === KEYS_PER_STEP) break
      if (step.length > 0) await this.#step(step).catch(() => {})
    }
    for (const range of [...ranges]) await this.#sweep(range).catch(() => {})
  }
}
