import type { Bus, Clock } from 'hotkeep/internal'
import {
  DETECTORS_CHANNEL,
  type DetectorMessage,
  instanceChannel,
  type Rejection,
  splitBundle,
  toDetector,
  toInstance,
} from 'hotkeep/protocol'
import { LIMITS } from '../base/limits.js'
import type { Control } from '../control/control.js'
import type { ControlPublisher } from './control-publisher.js'
import type { FleetHotKeys } from './fleet-hot-keys.js'
import type { Instance, Instances } from './instances.js'
import type { Membership } from './membership.js'
import type { OwnedHotKeys } from './owned-hot-keys.js'
import { SHED_AFTER_MS } from './pace.js'
import type { RemoteInvalidations } from './remote-invalidations.js'
import type { Scopes } from './scopes.js'

const REJECTIONS = {
  malformed: 'malformedMessages',
  oversized: 'oversizedMessages',
  version: 'otherVersionMessages',
} as const satisfies Record<Rejection, string>

/** After a longer gap between its reports an instance was idle, so the report does not cover it. */
const LONGEST_SPAN_MS = 600

export interface IntakeParts {
  id: string
  bus: Bus
  clock: Clock
  scopes: Scopes
  instances: Instances
  membership: Membership
  ownedKeys: OwnedHotKeys
  fleetKeys: FleetHotKeys
  control: Control
  invalidations: RemoteInvalidations
  controlPublisher: ControlPublisher
}

/** Deals with each message as it arrives. It keeps no queue: what has waited too long is shed. */
export class Intake {
  readonly totals = {
    reports: 0,
    records: 0,
    receivedBytes: 0,
    shedReports: 0,
    shedRecords: 0,
    unknownReports: 0,
    malformedMessages: 0,
    oversizedMessages: 0,
    otherVersionMessages: 0,
  }
  readonly #parts: IntakeParts
  /** Unknown instances that were asked for a hello in this second, so that each is asked only once. */
  readonly #asked = new Set<string>()

  constructor(parts: IntakeParts) {
    this.#parts = parts
  }

  receive(bytes: Buffer, channel: string): void {
    const began = performance.now()
    this.totals.receivedBytes += bytes.length
    const outer = toDetector.decode(bytes)
    const isBundle = typeof outer !== 'string' && outer.type === 'bundle'
    for (const message of isBundle ? splitBundle(outer).map(toDetector.decode) : [outer]) {
      if (typeof message === 'string') this.totals[REJECTIONS[message]]++
      else this.#handle(message, this.#parts.clock.now(), channel === DETECTORS_CHANNEL)
    }
    this.#parts.membership.pressure.busyMs += performance.now() - began
  }

  /** Call once a second. */
  sample(): void {
    this.#asked.clear()
  }

  /** `isShared` says that the message came on the channel that all detectors subscribe to. */
  #handle(message: DetectorMessage, now: number, isShared: boolean): void {
    const { id, membership, control, invalidations } = this.#parts
    if (message.type === 'report') this.#report(message, now, isShared)
    else if (message.type === 'ways') this.#outcomes(message)
    else if (message.type === 'status') this.#status(message, now)
    else if (message.type === 'hello') this.#hello(message, now)
    else if (message.type === 'knock') membership.answerKnock(message.from)
    else if (message.type === 'done') invalidations.receive(message)
    else if (message.type === 'obeys') this.#obeys(message)
    else if (message.type === 'bundle') this.totals.malformedMessages++
    else if (message.type === 'beacon') membership.receive(message)
    else if (message.from === id) return
    else if (message.type === 'digest') this.#digest(message, now)
    else void control.sync()
  }

  #report(report: DetectorMessage<'report'>, now: number, isShared: boolean): void {
    const instance = this.#instance(report.from)
    if (!instance) return void this.totals.unknownReports++
    const lag = instance.lag.of(report.at, now)
    const { pressure, peers } = this.#parts.membership
    const gapMs = report.at - instance.reportedAt
    instance.reportedAt = report.at
    if (pressure.sheds(lag, instance.scope.thresholds.longestWindowMs)) {
      this.totals.shedReports++
      this.totals.shedRecords += report.count
      return
    }
    instance.lastSeenAt = now
    this.totals.reports++
    this.totals.records += report.count
    // Reports are counted at the time that they were sent, so that a backlog does not look like a burst.
    this.#parts.ownedKeys.ingest(instance.scope, report, now - lag, {
      spanMs: gapMs > 0 && gapMs < LONGEST_SPAN_MS ? gapMs : 0,
      isLate: lag > SHED_AFTER_MS,
      owns: isShared && !peers.alone ? peers.ownsBytes : undefined,
    })
  }

  #outcomes(message: DetectorMessage<'ways'>): void {
    const instance = this.#instance(message.from)
    if (instance) this.#parts.ownedKeys.addOutcomes(instance.scope, message)
  }

  #status(status: DetectorMessage<'status'>, now: number): void {
    const instance = status.leaving ? this.#parts.instances.get(status.from) : this.#instance(status.from)
    if (!instance) return
    this.#parts.instances.update(instance, status, now)
    if (!status.leaving) void this.#parts.controlPublisher.resendIfBehind(instance)
  }

  #obeys(obeys: DetectorMessage<'obeys'>): void {
    const instance = this.#parts.instances.get(obeys.from)
    if (instance) void this.#parts.controlPublisher.restore(instance, obeys)
  }

  #hello(hello: DetectorMessage<'hello'>, now: number): void {
    const instance = this.#parts.instances.register(hello, now)
    if (!instance) return
    void this.#parts.controlPublisher.resendIfBehind(instance)
    this.#parts.ownedKeys.sendAllTo(instance.scope, instance.id)
  }

  #digest(digest: DetectorMessage<'digest'>, now: number): void {
    const scope = this.#parts.scopes.open(digest)
    if (scope) for (const row of digest.rows) this.#parts.fleetKeys.apply(scope, digest.from, row, now)
  }

  #instance(id: string): Instance | undefined {
    const { bus, instances, id: from } = this.#parts
    const instance = instances.get(id)
    if (!instance && !this.#asked.has(id) && this.#asked.size + instances.size < LIMITS.instances) {
      this.#asked.add(id)
      void bus.send(instanceChannel(id), toInstance.encode({ type: 'ask', from }))
    }
    return instance
  }
}
