import { setTimeout as sleep } from 'node:timers/promises'
import {
  Bus,
  type Client,
  DETECTORS_CHANNEL,
  detectorChannel,
  HotkeepError,
  messageOf,
  newMemberId,
  Problems,
  systemClock,
  TICK_MS,
  Topology,
  withDeadline,
} from 'hotkeep/protocol'
import type { Logger } from 'pino'
import type { StateDir } from './base/state-dir.js'
import type { DetectorCounters } from './base/views.js'
import { ConfigWatch } from './control/config-watch.js'
import { Control } from './control/control.js'
import { DiskStore } from './control/disk-store.js'
import { RedisStore } from './control/redis-store.js'
import type { AuditEntry } from './control/schema.js'
import { Board, type BoardListener } from './fleet/board.js'
import { HotSet } from './fleet/hot-set.js'
import { Instances } from './fleet/instances.js'
import { Intake } from './fleet/intake.js'
import { Membership } from './fleet/membership.js'
import { Orders } from './fleet/orders.js'
import { Scopes } from './fleet/scopes.js'
import { Steerer } from './fleet/steerer.js'

const START_TIMEOUT_MS = 15_000
/** How long a newcomer waits for its peers to answer before it may lead. */
const INTRODUCTION_MS = 50
const TICKS_PER_SAMPLE = 1000 / TICK_MS
const DEAF = 'Cannot hear the fleet'

export interface DetectorParts {
  client: Client
  log: Logger
  stateDir: StateDir
  config: string | undefined
}

interface ReplicaOptions extends DetectorParts, BoardListener {
  onAudit(app: string, entry: AuditEntry): void
  onSample(): void
}

/** The parts of one detector, wired together and driven by one timer. */
export class Replica {
  readonly id = newMemberId()
  readonly topology: Topology
  readonly bus: Bus
  readonly problems: Problems
  readonly control: Control
  readonly scopes = new Scopes((app) => this.control.of(app).rules)
  readonly instances = new Instances(this.scopes, systemClock.now())
  readonly membership: Membership
  readonly board: Board
  readonly orders: Orders
  readonly #options: ReplicaOptions
  readonly #hotSet: HotSet
  readonly #intake: Intake
  readonly #configWatch: ConfigWatch | undefined
  #starting: { resolve(): void; reject(error: unknown): void } | undefined
  #timer: NodeJS.Timeout | undefined
  #ticks = 0
  #sampledAt = systemClock.now()

  constructor(options: ReplicaOptions) {
    const { client, log, stateDir, config } = options
    const { id, scopes, instances } = this
    const clock = systemClock
    this.#options = options
    this.problems = new Problems(log)
    this.topology = new Topology(client)
    const bus = new Bus(this.topology, {
      name: 'detector',
      channels: [DETECTORS_CHANNEL, detectorChannel(id)],
      shardChannel: detectorChannel(id),
      onMessage: (bytes) => this.#intake.receive(bytes),
      onListening: () => {
        this.problems.clear(DEAF)
        this.#starting?.resolve()
        void this.membership.sendBeacon()
      },
      onFailure: (error) => {
        if (bus.listening || /unknown command|^MOVED/i.test(messageOf(error))) return
        this.problems.raise(DEAF, error)
        this.#starting?.reject(error)
      },
    })
    this.bus = bus
    const control = new Control({
      redis: new RedisStore(bus),
      disk: new DiskStore(stateDir),
      problems: this.problems,
      onChange: (current, previous, here) => steerer.spread(current, previous, here),
      onAudit: (app, entry) => {
        if (entry.lost) this.#configWatch?.applyAgain()
        options.onAudit(app, entry)
      },
    })
    this.control = control
    const membership = new Membership({
      id,
      bus,
      instances: () => instances.size,
      counters: () => this.counters(),
      onChange: () => {
        log.info({ detectors: membership.peers.size }, 'The detectors have changed')
        this.#hotSet.rebalance(clock.now())
        // A newcomer beside a Redis that was just emptied should find the state there.
        void control.sync()
      },
    })
    this.membership = membership
    this.board = new Board(options)
    this.orders = new Orders(id, bus)
    const { board, orders } = this
    const hotSet = new HotSet({ id, bus, clock, peers: membership.peers, board, instances })
    this.#hotSet = hotSet
    const parts = { id, bus, clock, scopes, instances, membership, board, control, orders }
    const steerer: Steerer = new Steerer(parts)
    this.#intake = new Intake({ ...parts, hotSet, steerer })
    this.#configWatch = config === undefined ? undefined : new ConfigWatch(config, control, this.problems)
  }

  /** Resolves once instances have been told of this detector. */
  async start(): Promise<void> {
    await this.control.load()
    const listening = new Promise<void>((resolve, reject) => {
      this.#starting = { resolve, reject }
    })
    this.#timer = setInterval(() => this.#tick(), TICK_MS)
    this.topology.onChange(() => this.bus.follow(this.#timer !== undefined))
    this.topology.wake()
    this.bus.follow(true)
    await withDeadline(listening, START_TIMEOUT_MS, 'Redis').catch((error) => {
      throw new HotkeepError('UNAVAILABLE', `Cannot subscribe to hotkeep's channels: ${messageOf(error)}`)
    })
    await Promise.all([this.control.sync(), sleep(INTRODUCTION_MS)])
    await this.#configWatch?.check()
    await this.membership.introduce()
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer)
    this.#timer = undefined
    this.problems.close()
    if (this.bus.listening) await withDeadline(this.membership.leave(), 1000, 'Redis').catch(() => {})
    this.bus.follow(false)
    this.#hotSet.close()
    this.topology.close()
    await this.control.settled()
  }

  counters(): DetectorCounters {
    return {
      ...this.#intake.totals,
      ...this.#hotSet.totals,
      refusedMembers: this.instances.refused + this.membership.peers.refused,
      unsentMessages: this.bus.unsent,
    }
  }

  #tick(): void {
    this.membership.tick()
    void this.#configWatch?.check()
    if (++this.#ticks % TICKS_PER_SAMPLE === 0) this.#sample(systemClock.now())
  }

  #sample(now: number): void {
    this.membership.pressure.sample(now - this.#sampledAt, this.#intake.totals.shedReports)
    this.#sampledAt = now
    if (this.topology.nodes().length === 0) this.problems.raise(DEAF, 'There is no connection to Redis')
    void this.control.sync()
    for (const scope of this.scopes.all()) {
      if (scope.instances > 0)
        for (const { key } of this.control.of(scope.app).pins()) this.#hotSet.watch(scope, key, now)
      else if (this.board.of(scope).size === 0) this.scopes.remove(scope)
    }
    this.#intake.sample()
    this.instances.sample(now, this.membership.pace().statusMs)
    this.#hotSet.sample(now)
    this.board.sample(now)
    this.#options.onSample()
  }
}
