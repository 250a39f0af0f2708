import { clearImmediate, clearTimeout, setImmediate, setTimeout } from 'node:timers'
import type { Redis } from 'ioredis'
import { type Command, makeCommand, type SentArgument } from '../redis/command.js'
import type { Topology } from '../redis/topology.js'
import type { Terms } from './handshake.js'

/** How long a read waits for others to share its packet and its transaction, if nobody is waiting for it. */
const LINGER_MS = 10
/** Redis serves nobody else during a transaction. */
const READS_PER_TRANSACTION = 32
const NO_KEY = -2

/** A read of one key, as the caller sent it. */
export interface KeyRead {
  /** In the caller's letter case, which decides how ioredis shapes the reply. */
  name: string
  /** What follows the key. */
  args: readonly SentArgument[]
  buffers: boolean
  /** The hash fields whose own TTLs bound the answer. */
  fields?: 'all' | readonly SentArgument[] | undefined
}

export interface TrackedReply {
  value: unknown
  exists: boolean
  /** How long after the read was asked for the answer still holds, if nobody writes. */
  ttlMs: number
}

interface Waiting {
  key: SentArgument
  slot: number
  read: KeyRead
  resolve(reply: TrackedReply | Promise<TrackedReply>): void
  reject(error: unknown): void
}

/**
 * The reads that make one link's copies. Each takes a value and its TTL in one transaction: Redis announces
 * an expiry only when it gets round to removing the key, which can be minutes late.
 */
export class TrackedReads {
  readonly #filler: Redis
  readonly #terms: Terms
  readonly #topology: Topology
  #waiting: Waiting[] = []
  #linger: NodeJS.Timeout | undefined
  #soon: NodeJS.Immediate | undefined

  constructor(filler: Redis, terms: Terms, topology: Topology) {
    this.#filler = filler
    this.#terms = terms
    this.#topology = topology
  }

  add(name: string, read: KeyRead, isUrgent: boolean): Promise<TrackedReply> {
    const key = this.#topology.argumentOf(name)
    const slot = this.#topology.slotOf(name)
    return new Promise((resolve, reject) => {
      this.#waiting.push({ key, slot, read, resolve, reject })
      if (isUrgent || this.#waiting.length === READS_PER_TRANSACTION) this.hurry()
      else this.#linger ??= setTimeout(this.#flush, LINGER_MS).unref()
    })
  }

  /** Sends what is waiting at the end of this event-loop turn, after the callers have had their replies. */
  hurry(): void {
    if (this.#waiting.length > 0) this.#soon ??= setImmediate(this.#flush)
  }

  readonly #flush = (): void => {
    const waiting = this.#waiting
    clearTimeout(this.#linger)
    clearImmediate(this.#soon)
    this.#waiting = []
    this.#linger = this.#soon = undefined

    const { stream } = this.#filler
    const bySlot = new Map<number, Waiting[]>()
    stream.cork()
    for (const one of waiting) {
      // An ACL may refuse the commands on fields, and with them their whole transaction.
      const group = (this.#fieldsOf(one) ? undefined : bySlot.get(one.slot)) ?? []
      if (group.push(one) === READS_PER_TRANSACTION || this.#fieldsOf(one)) this.#transact(group.splice(0))
      else bySlot.set(one.slot, group)
    }
    for (const group of bySlot.values()) if (group.length > 0) this.#transact(group)
    stream.uncork()
  }

  /** Not a Pipeline: those outlive minor collections, and a stream of them makes each pause for milliseconds. */
  #transact(group: Waiting[]): void {
    const sent: Promise<unknown>[] = []
    const send = (name: string, args: readonly SentArgument[], buffers = true) => {
      const command = makeCommand(this.#filler, name, args, buffers)
      this.#filler.sendCommand(command as never)
      sent.push(command.promise)
      return command
    }
    if (this.#terms.mode === 'tracking') send('client', ['CACHING', 'YES'])
    send('multi', [])
    const commands = group.map((one) => {
      const { key, read } = one
      const fields = this.#fieldsOf(one)
      const command = send(read.name, [key, ...read.args], read.buffers)
      send('pttl', [key])
      if (fields === 'all') send('hkeys', [key])
      else if (fields) send('hpttl', [key, 'FIELDS', String(fields.length), ...fields])
      return command
    })
    send('exec', [])

    Promise.all(sent).then(
      (replies) => {
        const results = replies.at(-1) as unknown[]
        const width = results.length / group.length
        group.forEach((one, at) => {
          one.resolve(
            this.#replyOf(one, commands[at] as Command, results.slice(at * width, (at + 1) * width)),
          )
        })
      },
      (error: unknown) => {
        for (const { reject } of group) reject(error)
      },
    )
  }

  async #replyOf(one: Waiting, command: Command, results: unknown[]): Promise<TrackedReply> {
    for (const result of results) if (result instanceof Error) throw result
    const [reply, keyTtl, extra = []] = results as [unknown, unknown, unknown[]?]
    const value = command.transformReply(reply)
    let ttls = extra
    if (this.#fieldsOf(one) === 'all' && extra.length > 0) {
      const args = [one.key, 'FIELDS', extra.length, ...(extra as Buffer[])]
      // A field that has gone since the transaction is already out of date.
      ttls = ((await this.#filler.call('hpttl', args)) as unknown[]).map((ttl) =>
        Number(ttl) === NO_KEY ? 0 : ttl,
      )
    }
    const ttlMs = ttls.reduce<number>(shorter, shorter(Number.POSITIVE_INFINITY, keyTtl))
    return { value, exists: Number(keyTtl) !== NO_KEY, ttlMs }
  }

  #fieldsOf({ read }: Waiting): KeyRead['fields'] {
    return this.#terms.hasFieldTtls ? read.fields : undefined
  }
}

/** A negative TTL stands for none. */
function shorter(leastMs: number, ttl: unknown): number {
  return Number(ttl) < 0 ? leastMs : Math.min(leastMs, Number(ttl))
}
