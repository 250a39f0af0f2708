import { setTimeout as sleep } from 'node:timers/promises'
import { HotkeepError, messageOf, type Problems } from 'hotkeep/internal'
import { LIMITS } from '../base/limits.js'
import type { DiskStore } from './disk-store.js'
import { applyEdit, bytesOf, type Edit, type EditOptions, emptyState } from './edit.js'
import { reconcile } from './reconcile.js'
import { CONTROL_KEY, fieldOf, type RedisStore } from './redis-store.js'
import { type AuditEntry, type ControlState, parseState } from './schema.js'
import { Steering } from './steering.js'

const MAX_WAITING_EDITS = 1000
const MAX_ATTEMPTS = 20
const UNLOGGED = 'The audit log is behind, and will catch up'

/** Rewords an out-of-memory error. Redis's own text names a script and a line of it, which tell an operator nothing. */
function rewordOom(error: unknown): unknown {
  return /\bOOM\b/.test(messageOf(error))
    ? new Error('Redis is out of memory (OOM), and takes no writes')
    : error
}

export interface ControlParts {
  redis: RedisStore
  disk: DiskStore
  problems: Problems
  /** Whether a detector of 0.1.0 is running, which cannot read version 2 of the state. */
  hasOldPeers(): boolean
  /** An app has a new state; `here` if this replica made the edit. */
  onChange(current: Steering, previous: Steering, here: boolean): void
  /** Another Redis has taken the address, and every app's state is now that server's. */
  onOtherServer(): void
  /** An entry has joined an app's audit log, or has been marked as lost. */
  onAudit(app: string, entry: AuditEntry): void
}

/**
 * Every app's rules, pins, bans, mode and audit log. They are kept three times: in Redis, where an edit
 * is a compare-and-set; in each replica's memory; and on each replica's disk. `sync` makes the latest
 * of them all three, so whichever is left restores the others.
 */
export class Control {
  /** Whether Redis has been consulted. Until then, what is known here may be old. */
  synced = false
  readonly #parts: ControlParts
  readonly #apps = new Map<string, Steering>()
  readonly #unsaved = new Set<string>()
  /** Actions that were taken while Redis could not add them to the audit log. */
  readonly #unlogged: { app: string; edit: Edit; options: EditOptions }[] = []
  #queue: Promise<unknown> = Promise.resolve()
  #waitingEdits = 0
  #nextSync: Promise<void> | undefined

  constructor(parts: ControlParts) {
    this.#parts = parts
  }

  async load(): Promise<void> {
    for (const state of await this.#parts.disk.load()) this.#apps.set(state.app, new Steering(state))
  }

  apps(): string[] {
    return [...this.#apps.keys()]
  }

  of(app: string): Steering {
    return this.#apps.get(app) ?? new Steering(emptyState(app))
  }

  stampOf(app: string): string {
    return this.#apps.get(app)?.stamp ?? ''
  }

  /** Never rejects. Calls made while one is waiting for its turn share it. */
  sync(): Promise<void> {
    this.#nextSync ??= this.#enqueue(async () => {
      this.#nextSync = undefined
      await this.#parts.problems.watch('Cannot share the control state through Redis', () => this.#syncAll())
      await this.#logBacklog()
      await this.#save()
    })
    return this.#nextSync
  }

  /** Resolves once Redis has the edit and this replica has tried to save it. */
  async edit(app: string, edit: Edit, options: EditOptions): Promise<void> {
    if (this.#waitingEdits >= MAX_WAITING_EDITS) throw new HotkeepError('LIMIT', 'Too many edits are waiting')
    this.#waitingEdits++
    try {
      await this.#enqueue(() => this.#commit(app, edit, options))
    } catch (error) {
      if (error instanceof HotkeepError && !['TIMEOUT', 'DISCONNECTED'].includes(error.code)) throw error
      throw new HotkeepError(
        'UNAVAILABLE',
        `Redis did not confirm the change: ${messageOf(rewordOom(error))}`,
      )
    } finally {
      this.#waitingEdits--
    }
  }

  /** Adds an invalidation to the audit log: now, or as soon as Redis takes it. It never rejects. */
  async logInvalidation(app: string, keys: string[], options: EditOptions): Promise<void> {
    if (this.#unlogged.length < MAX_WAITING_EDITS)
      this.#unlogged.push({ app, edit: { type: 'invalidate', keys, at: Date.now() }, options })
    await this.#enqueue(() => this.#logBacklog())
  }

  /** Resolves when what is under way has ended. */
  async settled(): Promise<void> {
    await this.#queue
  }

  async #logBacklog(): Promise<void> {
    await this.#parts.problems.watch(UNLOGGED, async () => {
      for (let next = this.#unlogged[0]; next; next = this.#unlogged[0]) {
        await this.#commit(next.app, next.edit, next.options).catch((error) => {
          // An app past a limit can never have a log, and must not hold up the others.
          if (error.code !== 'LIMIT') throw rewordOom(error)
        })
        this.#unlogged.shift()
      }
    })
  }

  /** A state that shrinks is always taken, so that one that is over the limit can be brought under it. */
  #checkTotal(before: ControlState, after: ControlState): void {
    const growth = bytesOf(after) - bytesOf(before)
    if (growth <= 0) return
    const total = [...this.#apps.values()].reduce((sum, { state }) => sum + bytesOf(state), growth)
    if (total > LIMITS.allControlBytes)
      throw new HotkeepError(
        'LIMIT',
        `The rules, pins and bans of all apps would take more than ${LIMITS.allControlBytes} bytes`,
      )
  }

  async #commit(app: string, edit: Edit, options: EditOptions): Promise<void> {
    const { redis } = this.#parts
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      if (attempt > 0) await sleep(Math.random() * 5 * attempt)
      const fields = await this.#fields()
      const field = fields.get(app)
      if (!(await this.#pull(app, field))) continue
      const { state } = this.of(app)
      if (state.revision === 0 && new Set([...fields.keys(), ...this.#apps.keys()]).size >= LIMITS.apps) {
        throw new HotkeepError('LIMIT', `At most ${LIMITS.apps} apps can have rules, pins or bans`)
      }
      const next = applyEdit(state, edit, options, Date.now())
      if (next === state) return
      this.#checkTotal(state, next)
      if (next.version > state.version && this.#parts.hasOldPeers()) {
        throw new HotkeepError(
          'INVALID_CHANGE',
          "mode: a detector of 0.1.0 is running, and cannot read 'off'. Upgrade it, or use 'observe'.",
        )
      }
      if (!(await redis.replace(field, next))) continue
      this.#adopt(next, true)
      return this.#save()
    }
    throw new HotkeepError('CONFLICT', 'Other replicas kept changing the app; try again')
  }

  async #syncAll(): Promise<void> {
    const { redis } = this.#parts
    const fields = await this.#fields()
    const failures: unknown[] = []
    for (const app of [...new Set([...this.#apps.keys(), ...fields.keys()])].slice(0, LIMITS.apps)) {
      try {
        if (!(await this.#pull(app, fields.get(app)))) continue
        const { state } = this.of(app)
        if (fieldOf(state) !== fields.get(app)) await redis.replace(fields.get(app), state)
      } catch (error) {
        // One app's bad state, or a Redis too full to write to, must not keep the others from being read.
        if (!/\bOOM\b|cannot be used/.test(messageOf(error))) throw error
        failures.push(rewordOom(error))
      }
    }
    this.synced = true
    if (failures.length > 0) throw failures[0]
  }

  /** Each app's field in Redis. Every write comes after this, so that no state goes into another server than its own. */
  async #fields(): Promise<Map<string, string>> {
    const fields = await this.#parts.redis.fields()
    const states = await this.#parts.disk.statesOfNewServer(fields)
    if (!states) return fields
    this.synced = false
    this.#apps.clear()
    this.#unsaved.clear()
    for (const state of states) this.#apps.set(state.app, new Steering(state))
    this.#parts.onOtherServer()
    return fields
  }

  /** Takes in what Redis has under `field`. False if it was replaced meanwhile. */
  async #pull(app: string, field: string | undefined): Promise<boolean> {
    const { state } = this.of(app)
    if (field === undefined || field === fieldOf(state)) return true
    const text = await this.#parts.redis.read(field)
    if (text === null) return false
    let stored: ControlState
    try {
      stored = parseState(text)
      if (fieldOf(stored) !== field) throw new Error('It does not match its name')
    } catch (error) {
      const where = `The field ${JSON.stringify(field)} of ${CONTROL_KEY}`
      throw new HotkeepError(
        'UNAVAILABLE',
        `${where} cannot be used; delete it or upgrade. ${messageOf(error)}`,
      )
    }
    const agreed = reconcile(state, stored)
    if (agreed !== state) this.#adopt(agreed, false)
    return true
  }

  #adopt(state: ControlState, here: boolean): void {
    const previous = this.of(state.app)
    const current = new Steering(state)
    this.#apps.set(state.app, current)
    this.#unsaved.add(state.app)
    this.#parts.onChange(current, previous, here)
    // Entries that the first sync brings were made before this replica started, so they raise no events.
    if (!this.synced) return
    const known = new Set(previous.state.audit.map(({ id, lost }) => id + lost))
    for (const entry of state.audit)
      if (!known.has(entry.id + entry.lost)) this.#parts.onAudit(state.app, entry)
  }

  async #save(): Promise<void> {
    await this.#parts.problems.watch('Cannot save the control state on disk', async () => {
      for (const app of this.#unsaved) {
        await this.#parts.disk.save(this.of(app).state)
        this.#unsaved.delete(app)
      }
    })
  }

  #enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work)
    this.#queue = result.catch(() => {})
    return result
  }
}
