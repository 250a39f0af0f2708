import type { Argument, Script } from '../base/script.js'
import { newToken } from '../base/token.js'
import { encodeTail, NO_STAMPS, type Stamp } from '../codec/envelope.js'
import type { Commands } from '../driver/commands.js'
import type { Announcer } from './announcer.js'
import type { EntrySettings } from './options.js'
import { CLAIM, GRANTED, RENEW, SEIZE, STAMP, STORE } from './scripts.js'

/** How long others wait for a holder that has stopped renewing, as a killed process has. */
export const LEASE_MS = 3000
/** A lapsed claim stays this long, so that its holder can still store if nobody has taken over. */
export const LINGER_MS = 60_000
/** Keeps each script short: Redis serves nobody else meanwhile. */
const KEYS_PER_SCRIPT = 200
const BYTES_PER_SCRIPT = 1 << 20

export interface Claimed {
  readonly name: string
  stamps: readonly Stamp[]
}

export interface ClaimRequest extends Claimed {
  /** The id of the entry that was found there, if it may be replaced or refreshed. */
  readonly seen: Argument
  /** Whether the value that was found stays readable during the load. */
  readonly keepsValue: boolean
}

export type ClaimReply = 'granted' | 'changed' | { holder: string; leftMs: number } | Error

export interface Loaded {
  claim: Claimed
  payload: Buffer
  isNull: boolean
}

/** The Redis side of loading: the right to load an entry, and the store that only its holder can make. */
export class Claims {
  readonly #commands: Commands
  readonly #announcer: Announcer
  readonly #random: () => number

  constructor(commands: Commands, announcer: Announcer, random: () => number) {
    this.#commands = commands
    this.#announcer = announcer
    this.#random = random
  }

  /** The current version under each of these names, made if there is none, and kept past the entries' end. */
  async versions(names: string[], { ttlMs, nullTtlMs, staleMs, loadTimeoutMs }: EntrySettings) {
    const keepMs = Math.max(ttlMs + staleMs, nullTtlMs) + loadTimeoutMs
    const args = [newToken(), ...(Number.isFinite(keepMs) ? [keepMs, 2 * keepMs] : ['', ''])]
    const versions = new Map<string, string | Error>()
    await Promise.all(
      this.#commands.group(names, String, KEYS_PER_SCRIPT).map(async (group) => {
        const reply = await this.#commands.run(STAMP, group, args).catch((error: Error) => error)
        group.forEach((name, index) => {
          versions.set(name, reply instanceof Error ? reply : String((reply as Buffer[])[index]))
        })
      }),
    )
    return versions
  }

  /** Never rejects. With `waits`, the holder of a claim that is in the way will announce its end. */
  async claim<Request extends ClaimRequest>(
    token: string,
    requests: Request[],
    waits: boolean,
    onReply: (request: Request, reply: ClaimReply) => void,
  ): Promise<void> {
    await Promise.all(
      this.#commands.group(requests, nameOf, KEYS_PER_SCRIPT).map(async (group) => {
        const args: Argument[] = [token, LEASE_MS, LINGER_MS, waits ? 1 : 0]
        for (const { seen, keepsValue, stamps } of group) args.push(seen, keepsValue ? '' : bareTail(stamps))
        const replies = await this.#commands
          .run(CLAIM, group.map(nameOf), args)
          .catch((error: Error) => error)
        group.forEach((request, index) => {
          onReply(request, replies instanceof Error ? replies : parseReply((replies as unknown[])[index]))
        })
      }),
    )
  }

  /** Takes the claim from anyone, and the value with it. It keeps its place among this instance's writes. */
  seize(token: string, name: string): Promise<unknown> {
    return this.#commands.runInOrder(SEIZE, [name], [token, LEASE_MS, LINGER_MS, EMPTY_TAIL])
  }

  /** Never rejects, like `release`: a claim that cannot be reached lapses by itself. */
  async renew(token: string, claims: Claimed[]): Promise<void> {
    await this.#each(RENEW, claims, KEYS_PER_SCRIPT, () => [token, LEASE_MS, LINGER_MS], false).catch(
      () => {},
    )
  }

  /** Lets others load after `afterMs`, and wakes them. With `lingerMs`, the holder may store until one does. */
  async release(token: string, claims: Claimed[], afterMs = 0, lingerMs = 0): Promise<void> {
    await this.#each(RENEW, claims, KEYS_PER_SCRIPT, () => [token, afterMs, lingerMs], true).catch(() => {})
  }

  /** Stores each value whose claim is still this token's, and says nothing of the others. */
  store(token: string, loaded: Loaded[], settings: EntrySettings): Promise<void> {
    const largest = loaded.reduce((most, { payload }) => Math.max(most, payload.length), 1)
    const size = Math.min(KEYS_PER_SCRIPT, Math.ceil(BYTES_PER_SCRIPT / largest))
    const items = loaded.map((one) => ({ name: one.claim.name, one }))
    const argsOf = (group: typeof items) => [token, ...group.flatMap(({ one }) => this.#entry(one, settings))]
    return this.#each(STORE, items, size, argsOf, true)
  }

  /** The key's TTL and its tail. Jitter only shortens, so `ttl` stays a bound. */
  #entry({ claim, payload, isNull }: Loaded, settings: EntrySettings): Argument[] {
    const fullMs = isNull ? settings.nullTtlMs : settings.ttlMs
    const freshMs = Math.ceil(fullMs * (1 - settings.jitter * this.#random()))
    const keyMs = freshMs + (isNull ? 0 : settings.staleMs)
    return [Number.isFinite(keyMs) ? keyMs : '', encodeTail(freshMs, claim.stamps, payload)]
  }

  /** Runs a script that replies with the positions of the keys to announce. */
  async #each<Item extends { name: string }>(
    script: Script,
    items: Item[],
    size: number,
    argsOf: (group: Item[]) => Argument[],
    announces: boolean,
  ): Promise<void> {
    const changed: string[] = []
    const runs = await Promise.allSettled(
      this.#commands.group(items, nameOf, size).map(async (group) => {
        const names = group.map(nameOf)
        const positions = (await this.#commands.run(script, names, argsOf(group))) as number[]
        for (const position of positions) changed.push(names[position - 1] as string)
      }),
    )
    if (announces && changed.length > 0) await this.#announcer.announceChange(changed)
    for (const run of runs) if (run.status === 'rejected') throw run.reason
  }
}

const EMPTY_TAIL = encodeTail(0, NO_STAMPS)
const bareTail = (stamps: readonly Stamp[]) => (stamps.length === 0 ? EMPTY_TAIL : encodeTail(0, stamps))
const nameOf = ({ name }: { name: string }) => name

function parseReply(reply: unknown): ClaimReply {
  if (!Array.isArray(reply)) return Number(reply) === GRANTED ? 'granted' : 'changed'
  return { holder: (reply[0] as Buffer).toString('latin1'), leftMs: Number(reply[1]) }
}
