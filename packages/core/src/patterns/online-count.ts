import { clearTimeout } from 'node:timers'
import { later } from '../base/background.js'
import { checkFunction, checkObject } from '../base/check.js'
import { systemClock } from '../base/clock.js'
import { type Duration, parseDuration } from '../base/duration.js'
import { HotkeepError, messageOf } from '../base/errors.js'
import { NOW } from '../base/script.js'
import { type Client, checkClient } from '../driver/client.js'
import { parseUser, type UserId } from './arguments.js'
import { command, type Integer } from './command.js'
import { ownKey } from './keys.js'
import { commandOnce } from './once.js'

/** Users in one script call, which keeps each call short. */
const CHUNK = 2000
/** A window with this many users is written early, so that one write never grows without bound. */
const MOST_GATHERED = 250_000

export interface OnlineCountOptions {
  /** How long a user counts after their last heartbeat. At least `window`. Default `'1m'`. */
  onlineFor?: Duration | undefined
  /** How often heartbeats are written and the count is renewed. From `'10ms'` to `'1h'`. Default `'1s'`. */
  window?: Duration | undefined
  /** Hears of each background write that failed and will be tried again. Default: nothing does. */
  onError?: ((error: HotkeepError) => void) | undefined
}

/** The count is stored for one window. Whichever instance finds it gone trims the set and stores the next. */
const COUNT = `${NOW}
local users, stored, onlineFor, window = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
local function count(afresh)
  local total = not afresh and redis.call('get', stored)
  if not total then
    redis.call('zremrangebyscore', users, '-inf', now - onlineFor)
    total = redis.call('zcard', users)
    redis.call('set', stored, total, 'px', window)
  end
  return {total, redis.call('pttl', stored)}
end`

/** Further arguments: whether to count afresh. */
const read = command<[count: Integer, validMs: Integer]>(2, `${COUNT}\nreturn count(ARGV[3] == '1')`)

/** Further arguments: how long ago the users were seen, and the users as JSON. */
const write = commandOnce<unknown>(
  2,
  `${COUNT}
local seen, members, args = string.format('%d', now - ARGV[3]), cjson.decode(ARGV[4]), {}
for i = 1, #members do args[2 * i - 1], args[2 * i] = seen, members[i] end
redis.call('zadd', users, 'gt', unpack(args))
redis.call('pexpire', users, onlineFor)
count(false)`,
)

/** Counts the distinct users that any instance has heard from lately. Give every instance the same options. */
export function onlineCount(redis: Client, name: string, options: OnlineCountOptions = {}): OnlineCount {
  return new OnlineCount(redis, name, options)
}

export class OnlineCount {
  readonly #redis: Client
  readonly #keys: string[]
  readonly #onlineForMs: number
  readonly #windowMs: number
  readonly #onError: OnlineCountOptions['onError']
  #gathered = new Set<string>()
  /** Oldest first. A chunk stays until Redis confirms it, or until its users would be offline anyway. */
  readonly #unwritten = new Set<{ users: string; seenAt: number; writing?: Promise<unknown> | undefined }>()
  #timer: NodeJS.Timeout | undefined
  #held: { count: Promise<number>; until: number } | undefined
  #closed = false

  /** Use `onlineCount`. */
  constructor(redis: Client, name: string, options: OnlineCountOptions) {
    checkClient(redis)
    const key = ownKey('online', name)
    const given = checkObject(options, 'options', ['onlineFor', 'window', 'onError'])
    if (given.onError !== undefined) checkFunction(given.onError, 'onError')
    this.#redis = redis
    this.#keys = [`${key}:users`, `${key}:count`]
    this.#windowMs = parseDuration(given.window ?? '1s', 'window', 10, 3_600_000)
    this.#onlineForMs = parseDuration(given.onlineFor ?? '1m', 'onlineFor', this.#windowMs)
    this.#onError = options.onError
  }

  /** Notes that the user is online. It makes no call to Redis. */
  heartbeat(userId: UserId): void {
    if (this.#closed) throw new HotkeepError('CLOSED', 'This online count is closed and takes no heartbeats')
    if (this.#gathered.add(parseUser(userId)).size >= MOST_GATHERED) this.#endWindow()
    else this.#schedule()
  }

  /** The users online, up to two windows ago. It is held in the process, and read from Redis once a window. */
  count(): Promise<number> {
    return this.#held && systemClock.now() < this.#held.until ? this.#held.count : this.#read(false)
  }

  /** Writes this instance's heartbeats now and renews the count, so that `count()` includes them. */
  async flush(): Promise<void> {
    await this.#write()
    await this.#read(true)
  }

  /** Flushes, and takes no more heartbeats. If it rejects, it can be called again. The client stays open. */
  async close(): Promise<void> {
    this.#closed = true
    clearTimeout(this.#timer)
    if (this.#gathered.size + this.#unwritten.size > 0) await this.flush()
  }

  #read(afresh: boolean): Promise<number> {
    const askedAt = systemClock.now()
    const args = [this.#onlineForMs, this.#windowMs, Number(afresh)]
    const held = {
      until: Number.POSITIVE_INFINITY,
      count: read(this.#redis, this.#keys, args).then(
        ([count, validMs]) => {
          held.until = askedAt + Number(validMs)
          return Number(count)
        },
        (error) => {
          held.until = askedAt
          throw error
        },
      ),
    }
    this.#held = held
    return held.count
  }

  #schedule(): void {
    this.#timer ??= later(this.#windowMs, () => this.#endWindow())
  }

  #endWindow(): void {
    this.#write().catch((cause) => {
      if (!this.#closed) this.#schedule()
      this.#onError?.(
        new HotkeepError('HEARTBEATS_UNWRITTEN', `Heartbeats were not written: ${messageOf(cause)}`),
      )
    })
  }

  /** Chunks go one at a time, so that a silent Redis leaves them here, where they expire, and not in ioredis. */
  async #write(): Promise<void> {
    clearTimeout(this.#timer)
    this.#timer = undefined
    const seenAt = systemClock.now()
    const users = [...this.#gathered]
    this.#gathered = new Set()
    for (let at = 0; at < users.length; at += CHUNK) {
      this.#unwritten.add({ users: JSON.stringify(users.slice(at, at + CHUNK)), seenAt })
    }
    for (const chunk of this.#unwritten) {
      if (seenAt - chunk.seenAt >= this.#onlineForMs && !chunk.writing) this.#unwritten.delete(chunk)
    }
    for (const chunk of this.#unwritten) {
      if (chunk.seenAt > seenAt) return
      const args = [
        this.#onlineForMs,
        this.#windowMs,
        Math.floor(systemClock.now() - chunk.seenAt),
        chunk.users,
      ]
      chunk.writing ??= write(this.#redis, this.#keys, args)
        .then(() => this.#unwritten.delete(chunk))
        .finally(() => {
          chunk.writing = undefined
        })
      await chunk.writing
    }
  }
}
