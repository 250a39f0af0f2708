import { checkBoolean, checkInteger, checkObject } from '../base/check.js'
import { type Duration, parseDuration } from '../base/duration.js'
import { HotkeepError, OptionError } from '../base/errors.js'
import { monotonicTime, sleep } from '../base/platform.js'
import { newToken } from '../base/token.js'
import { type Client, checkClient } from '../driver/client.js'
import { parseUser, type UserId } from './arguments.js'
import type { Integer } from './command.js'
import { ownKey } from './keys.js'
import { confirmReplicated } from './replicated.js'
import { type Outcome, SaleEntries } from './sale-entries.js'
import { possibleLoss, saleLost, serverStateOf } from './sale-loss.js'
import * as scripts from './sale-scripts.js'
import { confirmWins, type Win, WinnerList, whenOpen } from './sale-winners.js'

export interface SaleStatus {
  /** Places in all, restocks included. */
  stock: number
  /** Places that nobody holds. */
  left: number
}

export interface Winner {
  userId: string
  position: number
}

export interface TakeOptions {
  /** The most winners to take, up to 1,000. Default 1. */
  count?: number | undefined
  /** A winner who is not acknowledged within this time is handed out again. Default `'30s'`. */
  retryAfter?: Duration | undefined
}

/** A handle on the sale `name`. Keep it, as each handle batches its entries and remembers that it is sold out. */
export function flashSale(redis: Client, name: string): FlashSale {
  return new FlashSale(redis, name)
}

/** All but `open` and `remove` reject with code `SALE_NOT_OPEN` if there is no such sale. */
export class FlashSale {
  readonly #redis: Client
  readonly #key: string
  readonly #withPending: string[]
  readonly #entries: SaleEntries
  /** The `run_id` of the server on which `open` last found or made the sale. */
  #runId: string | undefined
  /** Whether this handle has removed the sale since, so that it is missing on purpose. */
  #wasRemoved = false

  /** Use `flashSale`. */
  constructor(redis: Client, name: string) {
    checkClient(redis)
    this.#redis = redis
    this.#key = ownKey('sale', name)
    this.#withPending = [this.#key, `${this.#key}:pending`]
    this.#entries = new SaleEntries(redis, this.#key)
  }

  /**
   * Opens the sale with up to 1,000,000 places. If it is open already, changes nothing and resolves to false. If it
   * is missing and Redis may have lost it, this rejects with code `SALE_LOST`, unless `evenIfLost` is true.
   */
  async open(options: { stock: number; evenIfLost?: boolean | undefined }): Promise<boolean> {
    const { stock, evenIfLost = false } = checkObject(options, 'options', ['stock', 'evenIfLost'])
    const places = checkInteger(stock, 'stock', 0, scripts.MAX_STOCK)
    const opensAnyway = checkBoolean(evenIfLost, 'evenIfLost') || this.#wasRemoved
    const server = await serverStateOf(this.#redis, this.#key)
    const loss = opensAnyway ? undefined : possibleLoss(server, this.#runId)
    const reply = Number(
      await scripts.open(this.#redis, this.#withPending, [newToken(), places, loss ? 0 : 1]),
    )
    if (loss && reply < 0) throw saleLost(loss)
    this.#runId = server.runId
    this.#wasRemoved = false
    await confirmWins(this.#redis, this.#key, [])
    return reply === 1
  }

  /**
   * Gives the user a place if one is left. A winner who enters again gets the same position. It rejects with
   * code `NOT_REPLICATED` if a failover could undo the answer; the user should then enter again.
   */
  enter(userId: UserId): Promise<Outcome> {
    try {
      return this.#entries.enter(parseUser(userId))
    } catch (error) {
      return Promise.reject(error)
    }
  }

  /** The users who hold a place, in order of arrival. */
  async winners(): Promise<string[]> {
    const list = new WinnerList(this.#redis, this.#key)
    await list.catchUp()
    return [...list.positions.keys()]
  }

  async status(): Promise<SaleStatus> {
    const [stock, left] = whenOpen(await scripts.status(this.#redis, [this.#key], []))
    return { stock: Number(stock), left: Number(left) }
  }

  /**
   * Adds places. Resolves when every instance offers them, which takes 250 ms if the sale was sold out. It rejects
   * with code `NOT_REPLICATED` if a failover could undo it; `status` then tells whether to call it again.
   */
  async restock(places: number): Promise<void> {
    checkInteger(places, 'places', 1, scripts.MAX_STOCK)
    const [ms, id, stock] = whenOpen(await scripts.restock(this.#redis, [this.#key], [places]))
    if (!(await untilOnSale(ms)))
      throw new OptionError('places', `few enough to keep the stock within ${scripts.MAX_STOCK}`, places)
    await confirmReplicated(this.#redis, this.#key, scripts.checkStock, [id, stock]).catch((cause) => {
      // The usual advice, to try again, could add the places twice.
      const message = `The stock was raised to ${stock}, but a failover could undo that. Once entries are confirmed again, repeat the restock only if status() shows less`
      throw new HotkeepError('NOT_REPLICATED', message, { cause })
    })
  }

  /**
   * Puts a winner's place on sale again, as `restock` does; that user cannot win again. False if they had none.
   * It rejects with code `NOT_REPLICATED` if a failover could undo it, and can then be called again.
   */
  async giveBack(userId: UserId): Promise<boolean> {
    const user = parseUser(userId)
    const hadPlace = await untilOnSale(
      whenOpen(await scripts.giveBack(this.#redis, this.#withPending, [user])),
    )
    // This is confirmed either way, as the call may be the retry of one that was not confirmed.
    await confirmReplicated(this.#redis, this.#key, scripts.checkHasNoPlace, [user])
    return hadPlace
  }

  /** Hands a worker the next winners, or none if none wait. Each comes again until it is acknowledged. */
  async take(options: TakeOptions = {}): Promise<Winner[]> {
    const { count = 1, retryAfter = '30s' } = checkObject(options, 'options', ['count', 'retryAfter'])
    const args = [checkInteger(count, 'count', 1, scripts.PAGE), parseDuration(retryAfter, 'retryAfter')]
    const winners = whenOpen(await scripts.take(this.#redis, this.#withPending, args))
    const wins = winners.map(([user, position]): Win => [user, Number(position)])
    if (wins.length > 0) await confirmWins(this.#redis, this.#key, wins)
    return wins.map(([userId, position]) => ({ userId, position }))
  }

  /** Says that a taken winner is dealt with. False if they were not taken, or are acknowledged or given back. */
  async ack(userId: UserId): Promise<boolean> {
    return Number(whenOpen(await scripts.ack(this.#redis, this.#withPending, [parseUser(userId)]))) === 1
  }

  /**
   * Deletes the sale, which never expires by itself. Resolves when no instance answers for it any more. It rejects
   * with code `NOT_REPLICATED` if a failover could undo it, and can then be called again.
   */
  async remove(): Promise<void> {
    const id = await scripts.remove(this.#redis, this.#withPending, [])
    this.#wasRemoved = true
    if (id !== null) await sleepAtLeast(scripts.SOLD_OUT_MS)
    await confirmReplicated(this.#redis, this.#key, scripts.checkRemoved, [id ?? ''])
  }
}

/** Waits until the places that a script freed are on sale. False if it freed none. */
async function untilOnSale(reply: Integer): Promise<boolean> {
  const ms = Number(reply)
  if (ms > 0) await sleepAtLeast(ms)
  return ms >= 0
}

/** Node counts a timer from the start of the event-loop turn that set it, so it can fire early. */
async function sleepAtLeast(ms: number): Promise<void> {
  const end = monotonicTime() + ms
  while (monotonicTime() < end) await sleep(end - monotonicTime())
}
