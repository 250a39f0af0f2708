import { EventEmitter } from 'node:events'
import { type Client, HotkeepError, isKeyId, MAX_LISTED_KEYS, type Mode } from 'hotkeep/protocol'
import type { Logger } from 'pino'
import type { EditOptions } from './control/edit.js'
import {
  type AuditEntry,
  appName,
  type Change,
  type ControlRule,
  changeSchema,
  validate,
} from './control/schema.js'
import type { Listing } from './fleet/board.js'
import { hotKeyViewer } from './fleet/hot-key-view.js'
import { instanceView } from './fleet/instances.js'
import { Replica } from './replica.js'
import type {
  AppTotals,
  AppView,
  DetectorCounters,
  DetectorView,
  Health,
  HotKeyQuery,
  HotKeyView,
  InstanceView,
} from './views.js'

/** Every replica emits these for the whole fleet; act only where `isLeader` if it must happen once. */
export interface DetectorEvents {
  /** A key has joined the list. */
  hot: [HotKeyView]
  /** A key has left it. Its `since`, `peakReads` and `history` describe the episode. */
  cooled: [HotKeyView]
  /** Once a second, when rates and totals are new. */
  sample: []
  /** A change was made, on any replica. */
  audit: [AuditEntry & { app: string }]
}

/** What operators have set for an app. */
export interface ControlView {
  /** Goes up with every change; 0 before the first. */
  revision: number
  mode: Mode | null
  rules: ControlRule[]
  /** `until` is in milliseconds since 1970. */
  pins: { key: string; until: number }[]
  bans: string[]
}

export interface DetectorParts {
  client: Client
  log: Logger
  stateDir: string
  config: string | undefined
}

/**
 * One detector, and through it the whole fleet. Queries are synchronous and return copies; for an
 * unknown app they are empty. Changes reject with a `HotkeepError` whose code is `INVALID_CHANGE`,
 * `CONFLICT`, `LIMIT` or `UNAVAILABLE`.
 */
export class Detector extends EventEmitter<DetectorEvents> {
  readonly log: Logger
  readonly #replica: Replica

  constructor(parts: DetectorParts) {
    super()
    this.log = parts.log
    // Listeners run in a microtask of their own, so that none can re-enter or abort a change of state.
    const announce = (name: 'hot' | 'cooled') => (listing: Listing) => {
      if (this.listenerCount(name) === 0) return
      const view = hotKeyViewer(this.#replica, listing.scope.app)(listing)
      queueMicrotask(() => this.emit(name, view))
    }
    this.#replica = new Replica({
      ...parts,
      onListed: announce('hot'),
      onRemoved: announce('cooled'),
      onSample: () => setImmediate(() => this.emit('sample')),
      onAudit: (app, entry) => {
        // The detail names keys, which may be secrets; it stays in the audit log.
        const { revision, action, by, lost } = entry
        this.log[lost ? 'warn' : 'info'](
          { app, revision, action, by },
          lost ? 'A change was lost in a fork' : 'Changed',
        )
        queueMicrotask(() => this.emit('audit', { ...entry, app }))
      },
    })
  }

  get id(): string {
    return this.#replica.id
  }

  /** True on one replica, but for a moment while detectors come or go. */
  get isLeader(): boolean {
    return this.#replica.membership.leads
  }

  /** @internal `startDetector` calls this. */
  start(): Promise<void> {
    return this.#replica.start()
  }

  /** Hands its keys to its peers and closes its own connections. */
  close(): Promise<void> {
    return this.#replica.stop()
  }

  health(): Health {
    const { bus, control, problems } = this.#replica
    return { ready: bus.listening && control.synced, problems: problems.list() }
  }

  /** This replica's own totals; `detectors()` has everyone's. */
  counters(): DetectorCounters {
    return this.#replica.counters()
  }

  detectors(): DetectorView[] {
    return this.#replica.membership.views()
  }

  /** The apps that report or have control state, by name. */
  apps(): AppView[] {
    const { scopes, control, instances, board } = this.#replica
    const live = new Map<string, number>()
    for (const each of instances.all())
      if (each.live) live.set(each.scope.app, (live.get(each.scope.app) ?? 0) + 1)
    return [...new Set([...scopes.all().map(({ app }) => app), ...control.apps()])].sort().map((app) => {
      const { mode, revision } = control.of(app).state
      const hotKeys = scopes.all(app).reduce((sum, scope) => sum + board.of(scope).size, 0)
      return { app, instances: live.get(app) ?? 0, hotKeys, mode, revision }
    })
  }

  /** `total` counts the keys that match, before `offset` and `limit`. */
  hotKeys(app: string, query: HotKeyQuery = {}): { total: number; keys: HotKeyView[] } {
    const { sort = 'reads', search = '', limit = 100, offset = 0 } = query
    const { scopes, board } = this.#replica
    const listings = scopes
      .all(app)
      .flatMap((scope) => [...board.of(scope).values()])
      .filter(({ row }) => row.key.includes(search))
      .sort((a, b) => b.row[sort] - a.row[sort] || (a.row.key < b.row.key ? -1 : 1))
    return {
      total: listings.length,
      keys: listings.slice(offset, offset + limit).map(hotKeyViewer(this.#replica, app)),
    }
  }

  /** One view for each db and prefix in which the key is hot. */
  hotKey(app: string, key: string): HotKeyView[] {
    const { scopes, board } = this.#replica
    return scopes
      .all(app)
      .flatMap((scope) => board.of(scope).get(key) ?? [])
      .map(hotKeyViewer(this.#replica, app))
  }

  instances(app: string): InstanceView[] {
    const { stamp } = this.#replica.control.of(app)
    return this.#replica.instances.of(app).map((instance) => instanceView(instance, stamp))
  }

  totals(app: string): AppTotals {
    return structuredClone(this.#replica.instances.totals(app))
  }

  control(app: string): ControlView {
    const steering = this.#replica.control.of(app)
    const { revision, mode, rules, bans } = steering.state
    return structuredClone({ revision, mode, rules, pins: steering.pins(), bans })
  }

  /** Newest first. */
  audit(app: string): AuditEntry[] {
    return structuredClone(this.#replica.control.of(app).state.audit).reverse()
  }

  /** Validates `change`, which may come straight from a request, and puts it in force on every instance. */
  async change(app: string, change: Change, options: EditOptions): Promise<ControlView> {
    const edit = validate(changeSchema, change, 'INVALID_CHANGE')
    const { revision } = options
    if (revision === undefined ? edit.type === 'rules' : !Number.isInteger(revision) || revision < 0) {
      throw new HotkeepError('INVALID_CHANGE', 'revision: must be the revision that was read before the edit')
    }
    await this.#replica.control.edit(
      validate(appName, app, 'INVALID_CHANGE', () => 'app: '),
      edit,
      options,
    )
    return this.control(app)
  }

  /** As `cache.invalidate(keys)` on an instance of each of the app's dbs and prefixes. At most 250 keys. */
  async invalidate(app: string, keys: string[], { by }: Pick<EditOptions, 'by'>): Promise<void> {
    const isText = (key: unknown) => isKeyId(key) && key !== '' && key.isWellFormed()
    if (!Array.isArray(keys) || keys.length === 0 || keys.length > MAX_LISTED_KEYS || !keys.every(isText)) {
      throw new HotkeepError(
        'INVALID_CHANGE',
        `keys: must be 1 to ${MAX_LISTED_KEYS} keys, each UTF-8 text of 1 to 1024 bytes`,
      )
    }
    const { scopes, instances, orders, control, problems } = this.#replica
    const live = instances.of(app).filter((instance) => instance.live)
    if (live.length === 0)
      throw new HotkeepError('UNAVAILABLE', `No instance of ${JSON.stringify(app)} is reporting`)
    const groups = scopes.all(app).map((scope) => live.filter((instance) => instance.scope === scope))
    await Promise.all(
      groups.filter((group) => group.length > 0).map((group) => orders.invalidate(group, keys)),
    )
    await problems.watch('Cannot add to the audit log', () =>
      control.edit(app, { type: 'invalidate', keys }, { by }),
    )
  }
}
