import slotOf from 'cluster-key-slot'
import { newToken } from '../base/token.js'
import type { Client } from '../driver/client.js'
import type { Key } from './arguments.js'
import { type Command, command } from './command.js'
import { ownPrefix } from './keys.js'
import { perClient } from './per-client.js'

/** How long after its first run a resent command is still recognised. */
const RECEIPT_MS = 3_600_000
const SLOTS = 16_384

/** A hash with one field, a lane, for each command that a client has in flight to one slot. */
interface Book {
  key: string
  lanes: number
  free: number[]
}

/**
 * A command borrows a lane until it settles, and leaves its serial number and reply there. So Redis keeps
 * as many receipts as there were commands in flight at once, however many have run.
 */
class Receipts {
  serial = 0
  readonly #stem = `${ownPrefix('receipts')}${newToken()}:`
  readonly #keyPrefix: Buffer
  readonly #books = new Map<number, Book>()
  /** By slot, a suffix that puts a book there, or 0 while none is known. Only in a Cluster. */
  readonly #suffixes: Uint32Array | undefined
  #tried = 0

  constructor(redis: Client) {
    this.#keyPrefix = Buffer.from(redis.options.keyPrefix ?? '')
    this.#suffixes = redis.isCluster ? new Uint32Array(SLOTS) : undefined
  }

  bookFor(key: Key): Book {
    const suffix = this.#suffixes ? this.#suffixFor(this.#slotOf(key), this.#suffixes) : 0
    const book = this.#books.get(suffix) ?? { key: this.#stem + suffix, lanes: 0, free: [] }
    this.#books.set(suffix, book)
    return book
  }

  /** Found by trial, since no hash tag can name a key that has a stray brace. */
  #suffixFor(slot: number, suffixes: Uint32Array): number {
    while (!suffixes[slot]) {
      const suffix = ++this.#tried
      suffixes[this.#slotOf(this.#stem + suffix)] ||= suffix
    }
    return suffixes[slot]
  }

  #slotOf(key: Key): number {
    return slotOf(Buffer.concat([this.#keyPrefix, Buffer.from(key)]))
  }
}

const receiptsOf = perClient((redis) => new Receipts(redis))

/**
 * A script that takes effect once, however often ioredis resends it, and gives the first run's reply each
 * time. A command that finds a later serial in its lane has already been rejected, so it does nothing.
 */
export function commandOnce<Reply>(numberOfKeys: number, lua: string): Command<Reply> {
  const run = command<Reply>(
    numberOfKeys + 1,
    `
local book, serial, lane = table.remove(KEYS), tonumber(table.remove(ARGV)), table.remove(ARGV)
local receipt = redis.call('hget', book, lane)
if receipt then
  local last, reply = cmsgpack.unpack(receipt)
  if last >= serial then return reply end
end
local reply = (function() ${lua}
end)() or false
redis.call('hset', book, lane, cmsgpack.pack(serial, reply))
redis.call('pexpire', book, '${RECEIPT_MS}')
return reply`,
  )
  return async (redis, keys, args) => {
    const receipts = receiptsOf(redis)
    const book = receipts.bookFor(keys[0] as Key)
    const lane = book.free.pop() ?? book.lanes++
    try {
      return await run(redis, [...keys, book.key], [...args, lane, ++receipts.serial])
    } finally {
      book.free.push(lane)
    }
  }
}
