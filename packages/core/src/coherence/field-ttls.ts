import { type Deferred, deferred } from '../base/deferred.js'
import type { KeyRead, SentArgument } from '../driver/command.js'
import type { Connection } from '../driver/connection.js'

export const NO_KEY = -2
/** After a server has shown fields with TTLs, this many reads ask for theirs before it is asked about all again. */
const READS_UNTIL_ASKING_AGAIN = 1000

/** A reply to PTTL or HPTTL as a time left. A negative one stands for no limit. */
export function timeLeft(ttl: unknown): number {
  return Number(ttl) < 0 ? Number.POSITIVE_INFINITY : Number(ttl)
}

/** Takes the read's raw reply, and gives the time that the first of its fields to expire has left. */
export type FieldsLeft = (raw: unknown) => Promise<number>

/**
 * Finds out how long the hash fields that a read returns have left, on a server where they can expire. For a whole
 * hash, that takes a command and a round trip of its own. Most servers have no such field at all, so one INFO behind
 * each batch of reads asks that first. A field that lost its TTL or expired in between changed its key, which is announced.
 */
export class FieldTtls {
  readonly #reader: Connection
  readonly #mayAskAll: boolean
  /** Whether no hash has a field with a TTL, as of the end of the batch that has not left yet. */
  #hasNone: Deferred<boolean> | undefined
  #readsUntilAsking = 0

  /** `mayAskAll` is for a server that allows INFO, and that tracks keys. */
  constructor(reader: Connection, mayAskAll: boolean) {
    this.#reader = reader
    this.#mayAskAll = mayAskAll
    reader.beforeFlush = () => this.#askAll()
  }

  /**
   * Call it right behind the read. It is undefined for a read of no fields: EXISTS, TYPE and HLEN count an expired
   * field until Redis removes it, and that is announced.
   */
  follow(key: SentArgument, { name, args }: KeyRead): FieldsLeft | undefined {
    const command = name.toLowerCase()
    if (['hget', 'hmget', 'hexists', 'hstrlen'].includes(command)) {
      const left = this.#ask(key, args, Number.POSITIVE_INFINITY)
      // Nobody asks for the answer if the read itself fails.
      left.catch(() => {})
      return () => left
    }
    if (!['hgetall', 'hkeys', 'hvals'].includes(command)) return undefined
    const askEach: FieldsLeft = async (raw) => {
      // HVALS gives no names, and a RESP3 map gives them as text, which a binary name does not survive.
      const isPairs = command === 'hgetall' && Array.isArray(raw)
      const names = isPairs
        ? raw.filter(isName)
        : command === 'hkeys'
          ? raw
          : await this.#reader.send('hkeys', [key])
      // A field that has gone since the read is already out of date.
      return this.#ask(key, names as Buffer[], 0)
    }
    if (!this.#mayAskAll || --this.#readsUntilAsking > 0) return askEach
    this.#hasNone ??= deferred()
    const { promise } = this.#hasNone
    return (raw) => promise.then((hasNone) => (hasNone ? Number.POSITIVE_INFINITY : askEach(raw)))
  }

  #askAll(): void {
    const asked = this.#hasNone
    if (asked === undefined) return
    this.#hasNone = undefined
    const onReply = (info: unknown) => {
      // Redis and Valkey each have a word for it. A server with neither may have such fields.
      const dbs = Buffer.isBuffer(info) ? (info.toString().match(/^db\d+:.*/gm) ?? []) : ['']
      const hasNone = dbs.every((db) => /\b(subexpiry|keys_with_volatile_items)=0\b/.test(db))
      if (!hasNone) this.#readsUntilAsking = READS_UNTIL_ASKING_AGAIN
      asked.resolve(hasNone)
    }
    this.#reader.post('info', ['keyspace'], onReply, onReply)
  }

  async #ask(key: SentArgument, fields: readonly SentArgument[], goneMs: number): Promise<number> {
    if (fields.length === 0) return Number.POSITIVE_INFINITY
    const ttls = (await this.#reader.send('hpttl', [key, 'FIELDS', fields.length, ...fields])) as unknown[]
    return ttls.reduce<number>(
      (least, ttl) => Math.min(least, Number(ttl) === NO_KEY ? goneMs : timeLeft(ttl)),
      Infinity,
    )
  }
}

const isName = (_item: unknown, at: number) => at % 2 === 0
