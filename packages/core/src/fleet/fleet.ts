import { every } from '../base/background.js'
import { messageOf } from '../base/errors.js'
import { clearInterval } from '../base/platform.js'
import { type Client, unwrap } from '../driver/client.js'
import { isDenial } from '../driver/refusal.js'
import { Topology } from '../driver/topology.js'
import type { Hotness } from '../hotness/hotness.js'
import type { Policy } from '../hotness/policy.js'
import { DETECTORS_CHANNEL, instanceChannel, ROSTER_CHANNEL, scopeChannel } from '../protocol/channels.js'
import { type InstanceMessage, toDetector, toInstance } from '../protocol/messages.js'
import { Bus } from './bus.js'
import { InstanceStatus, type InstanceStatusParts } from './instance-status.js'
import { Notices } from './notices.js'
import { Reporter, type ReporterParts } from './reporter.js'

/** Time is counted in ticks, so a stalled event loop is not taken for silence. */
export const TICK_MS = 250
/** Ticks without a roster after which the detectors count as gone. A new leader takes over sooner. */
const ROSTER_TICKS = 10

export interface FleetStats {
  /** Live detectors that this instance reports to. */
  detectors: number
  /** Report messages sent to detectors. */
  reports: number
  /** Of those, the ones whose counts were sampled to stay within the budget. */
  sampledReports: number
  /** Messages to detectors that did not reach Redis. */
  unsentMessages: number
  /** Malformed, oversized or newer-version messages from detectors that were dropped. */
  badFleetMessages: number
  /** Why this instance cannot reach detectors, such as an ACL that denies pub/sub. */
  fleetProblem: string | undefined
}

/** What the fleet needs of the cache around it. */
export interface FleetParts extends InstanceStatusParts {
  app: string
  /** The Redis that holds the data. */
  topology: Topology
  /** False keeps out of the fleet; a client is a second Redis to carry its messages. */
  fleet: boolean | Client
  hotness: ReporterParts['hotness'] & Pick<Hotness, 'keepHot'>
  policy: Pick<Policy, 'own' | 'mode' | 'steer' | 'shortestWindowMs'>
  invalidate(ids: string[]): Promise<unknown>
}

/**
 * An instance's side of the fleet. Without a detector it is one idle subscription. Nothing here is
 * waited for by a read, and every failure only means that the instance goes by its own counts.
 */
export class Fleet {
  readonly #id: string
  readonly #parts: FleetParts
  readonly #instanceStatus: InstanceStatus
  readonly #pubsubTopology: Topology
  readonly #bus: Bus
  readonly #notices: Notices
  readonly #totals = { reports: 0, sampledReports: 0, badFleetMessages: 0 }
  #reporter: Reporter | undefined
  #timer: NodeJS.Timeout | undefined
  #expectsDetectors = false
  #ticksSinceRoster = 0
  #statusMs = 1000
  #steering: InstanceMessage<'steering'> | undefined
  #steeredAt = 0
  #problem: string | undefined
  #closed = false

  constructor(parts: FleetParts) {
    const { app, topology, fleet } = parts
    this.#id = parts.instance
    this.#parts = parts
    const scope = { app, db: topology.db, prefix: topology.keyPrefix.toString('hex') }
    this.#instanceStatus = new InstanceStatus(parts, scope)
    this.#notices = new Notices(parts.hotness, () => this.#reportOutcomes())
    this.#pubsubTopology = typeof fleet === 'object' ? new Topology(unwrap(fleet)) : topology
    this.#bus = new Bus(this.#pubsubTopology, {
      name: 'fleet',
      channels: [ROSTER_CHANNEL, scopeChannel(scope), instanceChannel(this.#id)],
      beforeListening: async (connection) => {
        // A Cluster node counts only its own subscribers, and PUBSUB may be denied. In both cases a `knock` asks instead.
        const reply = this.#pubsubTopology.isCluster
          ? []
          : await connection.send('pubsub', ['NUMSUB', DETECTORS_CHANNEL]).catch(() => [])
        this.#expectsDetectors = Number((reply as unknown[])[1]) !== 0
      },
      onListening: () => this.#join(),
      onMessage: (bytes) => this.#receive(bytes),
      onFailure: (error) => {
        this.#problem = messageOf(error)
        if (isDenial(error)) this.#stopReporting()
      },
    })
    for (const each of new Set([topology, this.#pubsubTopology])) each.onChange(this.#syncConnections)
    this.#syncConnections()
  }

  stats(): FleetStats {
    return {
      detectors: this.#reporter?.routes.detectors.length ?? 0,
      ...this.#totals,
      unsentMessages: this.#bus.unsent,
      fleetProblem: this.#problem,
    }
  }

  close(): void {
    if (this.#closed) return
    this.#reporter?.addStatus({ ...this.#instanceStatus.status(this.#stamp, this.#statusMs), leaving: true })
    this.#reporter?.send()
    this.#closed = true
    this.#notices.close()
    if (this.#pubsubTopology !== this.#parts.topology) this.#pubsubTopology.close()
    this.#syncConnections()
  }

  get #stamp(): string {
    return this.#steering?.stamp ?? ''
  }

  /** Opens and closes the fleet's connections with the caller's client, also where they go to a second Redis. */
  readonly #syncConnections = (): void => {
    const { topology } = this.#parts
    const begun = this.#timer !== undefined || topology.nodes().length > 0
    const wanted = this.#parts.fleet !== false && !this.#closed && begun && topology.status !== 'end'
    if (wanted) this.#pubsubTopology.wake()
    const open = wanted && (this.#pubsubTopology !== topology || topology.nodes().length > 0)
    this.#bus.follow(open)
    if (open) this.#timer ??= every(TICK_MS, () => this.#tick())
    else {
      clearInterval(this.#timer)
      this.#timer = undefined
      this.#stopReporting()
    }
  }

  #tick(): void {
    // A client that ends while it is reconnecting raises no topology change, so its status is polled here.
    this.#syncConnections()
    if (++this.#ticksSinceRoster === ROSTER_TICKS) this.#stopReporting()
    const reporter = this.#reporter
    const status =
      reporter && this.#instanceStatus.dueStatus(this.#stamp, this.#statusMs, reporter.routes.isCurrent)
    if (status) reporter.addStatus(status)
  }

  /** Runs on each new subscription. Notices may have been missed, so the instance introduces itself again. */
  #join(): void {
    this.#stopReporting()
    if (this.#bus.denied) return
    this.#problem = undefined
    this.#ticksSinceRoster = 0
    if (this.#expectsDetectors)
      void this.#bus.send(DETECTORS_CHANNEL, toDetector.encode({ type: 'knock', from: this.#id }))
  }

  #stopReporting(): void {
    this.#reporter?.close()
    this.#reporter = undefined
    this.#bus.closeSenders()
  }

  #receive(bytes: Buffer): void {
    const message = toInstance.decode(bytes)
    if (typeof message === 'string') this.#totals.badFleetMessages++
    else if (message.type === 'roster') this.#followRoster(message)
    else if (message.type === 'notice') this.#notices.add(message)
    else if (message.type === 'steering') this.#steer(message)
    else if (message.type === 'ask') this.#sendHello(message.from)
    else if (message.type === 'watch') this.#reporter?.watch(message.keys)
    else if (message.type === 'recall') this.#sendSteering(message.from)
    else void this.#invalidateForDetector(message)
  }

  #followRoster(roster: InstanceMessage<'roster'>): void {
    if (roster.detectors.length === 0) return void this.#stopReporting()
    if (this.#bus.denied) return
    this.#ticksSinceRoster = 0
    this.#statusMs = roster.statusMs
    this.#problem = undefined
    this.#reporter ??= new Reporter(this.#parts, this.#bus, this.#totals)
    for (const detector of this.#reporter.follow(roster)) this.#sendHello(detector)
  }

  #sendHello(detector: string): void {
    this.#reporter?.routes.sendTo(detector, this.#instanceStatus.hello())
    this.#instanceStatus.restart()
  }

  #steer(steering: InstanceMessage<'steering'>): void {
    const { stamp, mode, rules, bans, pins } = steering
    // One stamp has two modes: a detector sends 'observe' for 'off' until it knows that this instance reads version 2.
    if (stamp === this.#stamp && mode === (this.#steering?.mode ?? null)) return
    const { policy, hotness, clock } = this.#parts
    policy.steer({ rules, bans, mode: mode ?? undefined })
    const pinned = new Set(pins.map(({ key }) => key))
    for (const { key } of this.#steering?.pins ?? []) if (!pinned.has(key)) hotness.keepHot(key, 'pin', 0)
    for (const { key, forMs } of pins) hotness.keepHot(key, 'pin', forMs)
    this.#steering = steering
    this.#steeredAt = clock.now()
    this.#reportOutcomes()
  }

  #sendSteering(detector: string): void {
    if (!this.#steering) return
    const sinceMs = this.#parts.clock.now() - this.#steeredAt
    const pins = this.#steering.pins
      .map(({ key, forMs }) => ({ key, forMs: forMs - sinceMs }))
      .filter(({ forMs }) => forMs > 0)
    this.#reporter?.routes.sendTo(detector, { ...this.#steering, type: 'obeys', from: this.#id, pins })
  }

  /** A key that was read before a notice or a pin named it has an outcome to report now. */
  #reportOutcomes(): void {
    if (this.#parts.hotness.outcomes.areDue) this.#reporter?.scheduleRound()
  }

  async #invalidateForDetector({ from, request, keys }: InstanceMessage<'order'>): Promise<void> {
    let error = ''
    try {
      await this.#parts.invalidate(keys)
    } catch (cause) {
      error = messageOf(cause).slice(0, 1024) || 'It failed'
    }
    this.#reporter?.routes.sendTo(from, { type: 'done', request, error })
  }
}
