import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  Bus,
  type Client,
  HotkeepError,
  messageOf,
  nameOf,
  Problems,
  systemClock,
  TICK_MS,
  Topology,
  withDeadline,
} from 'hotkeep/internal'
import { DETECTORS_CHANNEL, detectorChannel, newMemberId } from 'hotkeep/protocol'
import type { Logger } from 'pino'
import { STALL_MS } from './base/limits.js'
import type { StateDir } from './base/state-dir.js'
import type { DetectorCounters, Incident } from './base/views.js'
import { ConfigWatch } from './control/config-watch.js'
import { Control } from './control/control.js'
import { DiskStore } from './control/disk-store.js'
import { KnownServers } from './control/known-servers.js'
import { RedisStore } from './control/redis-store.js'
import type { AuditEntry } from './control/schema.js'
import { ControlPublisher } from './fleet/control-publisher.js'
import { FleetHotKeys, type FleetHotKeysListener } from './fleet/fleet-hot-keys.js'
import { Incidents } from './fleet/incidents.js'
import { Instances } from './fleet/instances.js'
import { Intake } from './fleet/intake.js'
import { KeyNames } from './fleet/key-names.js'
import { Membership } from './fleet/membership.js'
import { OwnedHotKeys } from './fleet/owned-hot-keys.js'
import { RemoteInvalidations } from './fleet/remote-invalidations.js'
import { Scopes } from './fleet/scopes.js'
import { ServerKeys } from './fleet/server-keys.js'

const START_TIMEOUT_MS = 15_000
/** How long a new detector waits for its peers' beacons before it may become the leader. */
const INTRODUCTION_MS = 50
const TICKS_PER_SAMPLE = 1000 / TICK_MS
/** A new detector waits this many seconds for peers to restore a lost control state, before it asks instances for theirs. */
const SAMPLES_BEFORE_RECALL = 3
const SERVER_KEYS_TICKS = 2000 / TICK_MS
const NOT_RECEIVING = 'Cannot hear the fleet'

export interface DetectorParts {
  client: Client
  log: Logger
  stateDir: StateDir
  /** Whether the directory is named by an address that may lead to different servers. */
  isStateDirShared: boolean
  config: string | undefined
  /** Whether to read Redis's own `HOTKEYS`. */
  serverHotKeys: boolean
}

interface ReplicaOptions extends DetectorParts, FleetHotKeysListener {
  onAudit(app: string, entry: AuditEntry): void
  onSample(): void
  onIncident(incident: Incident): void
}

/** The parts of one detector, wired together and driven by one timer. */
export class Replica {
  readonly id = newMemberId()
  readonly topology: Topology
  readonly bus: Bus
  readonly problems: Problems
  readonly control: Control
  readonly scopes = new Scopes((app) => this.control.of(app).rules)
  readonly instances: Instances
  readonly names: KeyNames
  readonly serverKeys: ServerKeys | undefined
  readonly membership: Membership
  readonly fleetKeys: FleetHotKeys
  readonly invalidations: RemoteInvalidations
  readonly #options: ReplicaOptions
  readonly #ownedKeys: OwnedHotKeys
  readonly #intake: Intake
  readonly #controlPublisher: ControlPublisher
  readonly #incidents: Incidents
  readonly #configWatch: ConfigWatch | undefined
  #starting: { resolve(): void; reject(error: unknown): void } | undefined
  #timer: NodeJS.Timeout | undefined
  #ticks = 0
  #sampledAt = systemClock.now()

  constructor(options: ReplicaOptions) {
    const { client, log, stateDir, config } = options
    const clock = systemClock
    this.#incidents = new Incidents(options.onIncident)
    this.instances = new Instances(this.scopes, this.#incidents, clock.now())
    const { id, scopes, instances } = this
    this.#options = options
    this.problems = new Problems(log)
    this.topology = new Topology(client)
    const bus = new Bus(this.topology, {
      name: 'detector',
      channels: [DETECTORS_CHANNEL, detectorChannel(id)],
      shardChannel: detectorChannel(id),
      onMessage: (bytes, channel) => this.#intake.receive(bytes, channel),
      onListening: () => {
        this.problems.clear(NOT_RECEIVING)
        this.#starting?.resolve()
        void this.membership.sendBeacon()
      },
      onFailure: (error) => {
        if (bus.listening || /unknown command|^MOVED/i.test(messageOf(error))) return
        this.problems.raise(NOT_RECEIVING, error)
        this.#starting?.reject(error)
      },
    })
    this.bus = bus
    const redis = new RedisStore(bus)
    const servers = options.isStateDirShared
      ? new KnownServers(stateDir, () => redis.serverInfo())
      : undefined
    const control = new Control({
      redis,
      disk: new DiskStore(stateDir, servers),
      problems: this.problems,
      hasOldPeers: (): boolean => membership.peers.wire < 2,
      onChange: (current, previous, here) => controlPublisher.publish(current, previous, here),
      onOtherServer: () => {
        log.warn('Another Redis answers at this address, so it has rules, pins, bans and a mode of its own')
        for (const scope of scopes.all()) scopes.applyRules(scope)
      },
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
        this.#ownedKeys.rebalance(clock.now())
        // If Redis was just flushed, this puts the control state back before the new detector reads it.
        void control.sync()
      },
    })
    this.membership = membership
    this.fleetKeys = new FleetHotKeys(options)
    this.invalidations = new RemoteInvalidations(id, bus)
    const { fleetKeys, invalidations } = this
    const ownedKeys = new OwnedHotKeys({ id, bus, clock, peers: membership.peers, fleetKeys, instances })
    this.#ownedKeys = ownedKeys
    const parts = { id, bus, clock, scopes, instances, membership, fleetKeys, control, invalidations }
    const { problems, topology } = this
    const controlPublisher: ControlPublisher = new ControlPublisher({ ...parts, problems })
    this.#controlPublisher = controlPublisher
    this.names = new KeyNames(parts)
    this.serverKeys = options.serverHotKeys
      ? new ServerKeys({ bus, topology, problems, isLeader: () => membership.isLeader })
      : undefined
    this.#intake = new Intake({ ...parts, ownedKeys, controlPublisher })
    this.#configWatch = config === undefined ? undefined : new ConfigWatch(config, control, this.problems)
  }

  /** Resolves once instances have been told of this detector. */
  async start(): Promise<void> {
    await this.control.load()
    this.#sampledAt = systemClock.now()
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
    this.#ownedKeys.close()
    this.topology.close()
    await this.control.settled()
  }

  counters(): DetectorCounters {
    return {
      ...this.#intake.totals,
      ...this.#ownedKeys.totals,
      refusedMembers: this.instances.refused + this.membership.peers.refused,
      unsentMessages: this.bus.unsent,
    }
  }

  #tick(): void {
    this.membership.tick()
    void this.#configWatch?.check()
    if (++this.#ticks % TICKS_PER_SAMPLE === 0) this.#sample(systemClock.now())
    if (this.#ticks % SERVER_KEYS_TICKS === 1 && this.membership.isReceiving) void this.serverKeys?.poll()
  }

  #sample(now: number): void {
    const elapsedMs = now - this.#sampledAt
    const hasStalled = elapsedMs > STALL_MS
    this.#noteIncidents(hasStalled ? elapsedMs : 0)
    this.membership.pressure.sample(elapsedMs, this.#intake.totals.shedReports)
    this.#sampledAt = now
    if (this.topology.nodes().length === 0)
      this.problems.raise(NOT_RECEIVING, 'There is no connection to Redis')
    void this.control.sync()
    for (const scope of this.scopes.all()) {
      if (scope.instances > 0)
        for (const { key } of this.control.of(scope.app).pins()) this.#ownedKeys.watch(scope, key, now)
      else if (this.fleetKeys.of(scope).size === 0) this.scopes.remove(scope)
    }
    this.#intake.sample()
    if (hasStalled || !this.membership.isReceiving) this.instances.suspendTimeouts(now)
    else this.instances.sample(now, this.membership.pace().statusMs)
    if (this.#ticks >= SAMPLES_BEFORE_RECALL * TICKS_PER_SAMPLE) this.#controlPublisher.recall()
    this.#ownedKeys.sample(now)
    this.fleetKeys.sample(now, hasStalled)
    this.#options.onSample()
  }

  #noteIncidents(stalledMs: number): void {
    const incidents = this.#incidents
    if (this.membership.isReceiving) incidents.end('redis')
    else
      incidents.begin('redis', 1000, {
        kind: 'redis unreachable',
        app: null,
        detail: nameOf(this.#options.client),
      })
    if (stalledMs === 0) return
    incidents.begin('stall', stalledMs, {
      kind: 'detector stalled',
      app: null,
      detail: `${hostname()}, pid ${process.pid}`,
    })
    incidents.end('stall')
  }
}
