import { CLOCK_LAG_MS, type Clock } from '../base/clock.js'
import { payloadOf } from '../base/payload.js'
import { isReadError, isRedirect, isReplyError } from '../driver/refusal.js'
import type { Topology } from '../driver/topology.js'
import { type Content, ENTRY } from '../local/copy.js'
import type { LocalTier, Standing } from '../local/tier.js'
import type { FillListener, FillRequest } from './fill-request.js'
import type { Link } from './link.js'
import { type OriginParts, ReadOrigin } from './origin.js'
import type { Refusals } from './refusals.js'
import { TrackedRead } from './tracked-read.js'
import { askFieldTtls, NO_KEY, timeLeft } from './ttls.js'

/** More go over the caller's connection, so that a cold start cannot flood a link and delay its heartbeats. */
const MAX_FILLS = 4096

export interface FillerParts {
  topology: Topology
  tier: LocalTier
  refusals: Refusals
  clock: Clock
  maxStaleMs: number
  onUse: OriginParts['onUse']
  onHold(): void
}

/** Makes copies. A fill's one read answers the callers who missed, and is then held. */
export class Filler {
  readonly totals = { fills: 0, voidedFills: 0 }
  readonly #parts: FillerParts
  readonly #origins: OriginParts

  constructor(parts: FillerParts) {
    this.#parts = parts
    this.#origins = { topology: parts.topology, onUse: parts.onUse, renew: (...args) => this.#renew(...args) }
  }

  /** Whether a fill of this read could start on the link now. */
  mayFill(link: Link, id: string, name: string, signature: string): boolean {
    const { tier, refusals } = this.#parts
    if (!link.isPrompt || tier.fills.size >= MAX_FILLS || tier.writes.has(name)) return false
    return refusals.reason(id, signature) === undefined
  }

  /** Only after `mayFill`. With `isTraced`, tracers take the read for one of the current request's. */
  fill(
    link: Link,
    request: FillRequest,
    standing: Standing,
    listener?: FillListener,
    isTraced = false,
  ): TrackedRead {
    const { topology, tier, refusals, clock } = this.#parts
    const { reader, terms } = link
    const fill = new TrackedRead(request, link, tier.fence, clock.now(), listener)
    const key = topology.argumentOf(request.name)
    tier.fills.add(fill)
    if (listener) link.waiting.add(fill.abandon)
    const onTtl = (ttl: unknown) => {
      fill.ttl = ttl
    }
    reader.post('pttl', [key], onTtl, onTtl)
    const reading = reader.read(key, request.read, isTraced)
    const fieldTtls = terms?.hasFieldTtls ? askFieldTtls(reader, key, request.read) : undefined

    const onValue = (value: unknown) => {
      const payloadBytes = payloadOf(reading.raw)
      let content: Content | undefined
      try {
        if (!refusals.isBig(request.id, request.signature, payloadBytes)) content = request.keep(value)
      } catch (error) {
        return this.#fail(fill, request, error, true)
      }
      fill.listener?.onAnswer(reading, value, content)
      const end = (fieldsMs: number) => {
        this.#hold(fill, request, standing, content, payloadBytes, fieldsMs)
        this.#end(fill)
      }
      if (isReplyError(fill.ttl)) this.#fail(fill, request, fill.ttl, undefined)
      else if (fieldTtls === undefined || content === undefined || fill.isVoid) end(Number.POSITIVE_INFINITY)
      else fieldTtls(reading.raw).then(end, (error: unknown) => this.#fail(fill, request, error, undefined))
    }
    reading.value.then(onValue, (error: unknown) => {
      // An error that came with a reply is a transformer's.
      this.#fail(fill, request, error, reading.raw !== undefined || isReadError(error))
    })
    return fill
  }

  #renew(link: Link, request: FillRequest, standing: Standing): void {
    const { id, name, signature } = request
    const isFilling = this.#parts.tier.fills.of(name).some((fill) => fill.signature === signature)
    if (!isFilling && this.mayFill(link, id, name, signature)) this.fill(link, request, standing)
  }

  #hold(
    fill: TrackedRead,
    request: FillRequest,
    standing: Standing,
    content: Content | undefined,
    payloadBytes: number,
    fieldsMs: number,
  ): void {
    const { topology, tier, refusals, maxStaleMs, onHold } = this.#parts
    const { id, signature } = request
    const { link, sentAt } = fill
    const isBig = refusals.isBig(id, signature, content?.bytes ?? 0)
    // The rules may have changed meanwhile.
    fill.isVoid ||= standing !== 'uncounted' && !tier.mayKeep(id, signature)
    if (fill.isVoid) this.totals.voidedFills++
    // An entry that is not there yet is held once it has been loaded.
    if (content === undefined && signature === ENTRY) return
    if (fill.isVoid || isBig || content === undefined) return tier.admission.charge()
    // While its slot migrates, a missing key is created on another node, unannounced.
    const isAnnounced = fill.isAnnounced && !(topology.isCluster && Number(fill.ttl) === NO_KEY)
    // A broadcast can be lost, and SWAPDB, which a Cluster does not have, shows only in the registry.
    const isLasting = isAnnounced && (topology.isCluster || link.registry?.isRegistered === true)
    const lastsMs = Math.min(
      timeLeft(fill.ttl),
      fieldsMs,
      content.maxAgeMs ?? Infinity,
      isLasting ? Infinity : maxStaleMs,
    )
    const expiresAt = Math.min(fill.expiresAt, sentAt + lastsMs - CLOCK_LAG_MS)
    const origin = new ReadOrigin(this.#origins, link, request.renewal ?? request, standing, content.witness)
    origin.plan(sentAt, isLasting ? undefined : maxStaleMs)
    onHold()
    this.totals.fills++
    const { lease, fence } = fill
    const { bytes } = content
    const held = {
      value: content.value,
      bytes,
      payloadBytes,
      lease,
      fence,
      isAnnounced,
      expiresAt,
      tendAt: 0,
      origin,
    }
    tier.hold(id, signature, held, standing)
  }

  /** `isAnswer` says whether the error is what the callers get; it is undefined if they have had their answer. */
  #fail(
    fill: TrackedRead,
    { id, signature }: FillRequest,
    error: unknown,
    isAnswer: boolean | undefined,
  ): void {
    const { refusals, topology } = this.#parts
    // A lost connection needs nothing here: the link reports it and drops its copies.
    if (fill.link.reader.isOpen || isReplyError(error)) refusals.failed(id, signature, error)
    if (isRedirect(error) && (error as Error).message.startsWith('MOVED')) topology.refresh()
    if (isAnswer) fill.listener?.onError(error)
    else if (isAnswer === false) fill.listener?.onNoAnswer()
    this.#end(fill)
  }

  #end(fill: TrackedRead): void {
    this.#parts.tier.fills.remove(fill)
    fill.link.waiting.delete(fill.abandon)
    fill.listener?.onEnd()
  }
}
