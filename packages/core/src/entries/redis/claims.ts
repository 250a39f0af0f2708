import type { Argument, Script } from '../../base/script.js'
import { encodeTail, NO_STAMPS, type Stamp } from '../../codec/envelope.js'
import type { Commands } from '../../driver/commands.js'
import { RESERVED } from '../keys.js'
import {
  backOffAfter,
  type Claimed,
  type ClaimOptions,
  type ClaimReply,
  type ClaimRequest,
  type Claims,
  EXPIRED_CLAIM_TTL_MS,
  seenIn,
  type Value,
} from '../store/claims.js'
import { KEYS_PER_SCRIPT, LEASE_MS } from '../store/limits.js'
import { SHARED_LEASE } from '../store/token.js'
import type { InvalidationPublisher } from './publisher.js'
import { CLAIM, FORCE_CLAIM, GRANTED, RENEW, STORE } from './scripts.js'

const BYTES_PER_SCRIPT = 1 << 20

/**
 * Claims in Redis. Each has a lease that expires if its holder dies, and only the holder can store a value.
 */
export class RedisClaims implements Claims {
  readonly #leasePrefix: string
  readonly #commands: Commands
  readonly #publisher: InvalidationPublisher

  constructor(prefix: string, commands: Commands, publisher: InvalidationPublisher) {
    this.#leasePrefix = `${prefix}${RESERVED}lease:`
    this.#commands = commands
    this.#publisher = publisher
  }

  async claim<Request extends ClaimRequest>(
    token: string,
    requests: Request[],
    { waits, longestMs }: ClaimOptions,
    onReply: (request: Request, reply: ClaimReply) => void,
  ): Promise<void> {
    const lifeMs = sharesLease(token) ? longestMs + EXPIRED_CLAIM_TTL_MS : EXPIRED_CLAIM_TTL_MS
    const leases = new Map<string, Promise<number>>()
    const ask = async (group: Request[], ended: string) => {
      const args: Argument[] = [token, LEASE_MS, lifeMs, waits ? 1 : 0, ended]
      for (const { lookup, stamps } of group)
        args.push(seenIn(lookup), lookup.entry?.hasValue ? '' : bareTail(stamps))
      const replies = await this.#commands.run(CLAIM, group.map(nameOf), args).catch((error: Error) => error)
      const expired = new Map<Request, string>()
      for (const [index, request] of group.entries()) {
        const reply = replies instanceof Error ? replies : parseReply((replies as unknown[])[index])
        if (typeof reply === 'object' && 'holder' in reply && reply.leftMs === 0) {
          if (!leases.has(reply.holder)) leases.set(reply.holder, this.leaseLeft(reply.holder))
          reply.leftMs = (await leases.get(reply.holder)) as number
          if (reply.leftMs === 0) expired.set(request, reply.holder)
        }
        if (!expired.has(request)) onReply(request, reply)
      }
      if (expired.size > 0) await ask([...expired.keys()], ended + [...new Set(expired.values())].join(''))
    }
    if (sharesLease(token)) void this.renew(token, requests)
    await Promise.all(
      this.#commands.groupForWrite(requests, nameOf, KEYS_PER_SCRIPT).map((group) => ask(group, '')),
    )
  }

  /**
   * The milliseconds left of a shared lease, or 0 if it has ended or this token has none. It never rejects.
   */
  async leaseLeft(token: string): Promise<number> {
    const left = sharesLease(token) && (await this.#onLease('pttl', token))
    return Math.max(Number(left) || 0, 0)
  }

  /**
   * Replaces any claim or value with this token's claim. It runs in order with this instance's other
   * commands.
   */
  forceClaim(token: string, name: string): Promise<unknown> {
    return this.#commands.runInOrder(FORCE_CLAIM, [name], [token, LEASE_MS, EXPIRED_CLAIM_TTL_MS, EMPTY_TAIL])
  }

  /**
   * This never rejects, and nor do `release`, `expire` and `backOff`: a claim that cannot be reached expires
   * by itself.
   */
  renew(token: string, claims: Claimed[]): Promise<unknown> {
    if (sharesLease(token)) return this.#onLease('set', token, '', 'PX', LEASE_MS)
    return this.#each(
      RENEW,
      claims,
      KEYS_PER_SCRIPT,
      () => [token, LEASE_MS, EXPIRED_CLAIM_TTL_MS, token],
      false,
    ).catch(() => {})
  }

  release(token: string, claims: Claimed[]): Promise<unknown> {
    return this.#giveUp(token, claims, [0, 0, token])
  }

  expire(token: string, claims: Claimed[]): Promise<unknown> {
    return this.#giveUp(token, claims, [0, EXPIRED_CLAIM_TTL_MS, token])
  }

  backOff(token: string, claims: Claimed[]): Promise<unknown> {
    const { pauseMs, mark } = backOffAfter(token)
    return this.#giveUp(token, claims, [pauseMs, 0, mark])
  }

  /** Stores each value whose claim is still this token's, and says nothing of the others. */
  async store(token: string, values: Value[]): Promise<void> {
    const largest = values.reduce((most, { payload }) => Math.max(most, payload.length), 1)
    const size = Math.min(KEYS_PER_SCRIPT, Math.ceil(BYTES_PER_SCRIPT / largest))
    await this.#each(STORE, values, size, (group) => [token, ...group.flatMap(argumentsOf)], true)
    if (sharesLease(token)) await this.#onLease('unlink', token)
  }

  #giveUp(token: string, claims: Claimed[], args: Argument[]): Promise<unknown> {
    const release = () =>
      this.#each(RENEW, claims, KEYS_PER_SCRIPT, () => [token, ...args], true).catch(() => {})
    return sharesLease(token) ? this.#onLease('unlink', token).then(release) : release()
  }

  #onLease(command: string, token: string, ...args: Argument[]): Promise<unknown> {
    const name = this.#leasePrefix + token
    return this.#commands.send(name, command, [name, ...args]).catch(() => {})
  }

  /**
   * Runs a script over the items in groups of `size`. The script replies with the positions of the keys whose
   * change other instances should hear of. A position is negative if nobody waits for its key, so that a secret
   * name can be withheld.
   */
  async #each<Item extends Claimed>(
    script: Script,
    items: Item[],
    size: number,
    argsOf: (group: Item[]) => Argument[],
    publishes: boolean,
  ): Promise<void> {
    const changed: string[] = []
    const shown: string[] = []
    const runs = await Promise.allSettled(
      this.#commands.groupForWrite(items, nameOf, size).map(async (group) => {
        const names = group.map(nameOf)
        const positions = (await this.#commands.run(script, names, argsOf(group))) as number[]
        for (const position of positions) {
          const name = names[Math.abs(position) - 1] as string
          changed.push(name)
          if (position > 0 || this.#publisher.mayPublish(name)) shown.push(name)
        }
      }),
    )
    if (publishes && changed.length > 0) await this.#publisher.dropAndPublish(changed, shown)
    for (const run of runs) if (run.status === 'rejected') throw run.reason
  }
}

const EMPTY_TAIL = encodeTail(0, NO_STAMPS)
const bareTail = (stamps: readonly Stamp[]) => (stamps.length === 0 ? EMPTY_TAIL : encodeTail(0, stamps))
const nameOf = ({ name }: Claimed) => name
const sharesLease = (token: string) => token.startsWith(SHARED_LEASE)

function argumentsOf({ stamps, payload, freshMs, keyMs }: Value): Argument[] {
  return [Number.isFinite(keyMs) ? keyMs : '', encodeTail(Math.max(freshMs, 1), stamps, payload)]
}

function parseReply(reply: unknown): ClaimReply {
  if (!Array.isArray(reply)) return Number(reply) === GRANTED ? 'granted' : 'changed'
  return { holder: (reply[0] as Buffer).toString('latin1'), leftMs: Number(reply[1]) }
}
