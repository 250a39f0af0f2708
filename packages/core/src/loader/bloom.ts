import { hash } from 'node:crypto'
import { later } from '../base/background.js'
import { checkFunction, checkInteger, checkObject } from '../base/check.js'
import { HotkeepError, OptionError } from '../base/errors.js'
import type { Argument, Script } from '../base/script.js'
import { newToken } from '../base/token.js'
import { isRefusal } from '../driver/refusal.js'
import { inBatches, type Source } from './batches.js'
import { ADD, BEGIN, BUILD, HASH_BYTES, TEST } from './bloom-scripts.js'
import { redisFailure, UnconfirmedError } from './errors.js'
import { type Id, idText, listOf, RESERVED } from './keys.js'
import type { Parts } from './parts.js'

const IDS_PER_SCRIPT = 200
/** 256 MiB. */
const MAX_BITS = 2 ** 31
const MAX_PENDING = 100_000
const RETRY_MS = 100

export interface BloomSize {
  /** The number of ids to make room for. Past it, more absent ids get through. */
  capacity: number
  /** The share of absent ids that get through at that capacity. Default 0.01. */
  errorRate?: number | undefined
}

/**
 * A set of ids, shared through Redis, that can say for certain that an id does not exist. Whenever it
 * cannot be certain (not built yet, evicted, Redis down), every id may exist.
 */
export class BloomFilter {
  readonly name: string
  readonly #parts: Parts
  /** The live filter and the one being built, in one slot. */
  readonly #keys: [string, string]
  /** Additions that Redis has not confirmed. */
  readonly #pending = new Set<string>()
  /** Set when additions were lost for good, so that the filter has to go. */
  #spoiled = false
  #retryTimer: NodeJS.Timeout | undefined

  /** Use `cache.bloom(name)`. */
  constructor(parts: Parts, name: string) {
    if (typeof name !== 'string' || !/^[\w.:-]{1,200}$/.test(name)) {
      throw new OptionError("a Bloom filter's name", '1 to 200 letters, digits, or any of _ . : -', name)
    }
    const live = `${parts.prefix}${RESERVED}bloom:{${name}}`
    this.name = name
    this.#parts = parts
    this.#keys = [live, `${live}:next`]
    parts.beforeClose.add(() => this.#retry())
  }

  /** Call it after the insert has committed. Rejects with `UnconfirmedError`, and keeps trying, if Redis fails. */
  async add(ids: Id | readonly Id[]): Promise<void> {
    this.#parts.checkOpen()
    const texts = listOf(ids, idText)
    try {
      await this.#parts.finishing(this.#inSteps(ADD, texts))
    } catch (error) {
      for (const text of texts) this.#pending.add(text)
      this.#spoiled ||= this.#pending.size > MAX_PENDING
      if (this.#spoiled) this.#pending.clear()
      this.#retryLater()
      throw new UnconfirmedError(`an addition to the Bloom filter ${this.name}`, error)
    }
  }

  /** For each id, false only if it was never added. */
  async mightHave(ids: readonly Id[]): Promise<boolean[]> {
    const texts = listOf(ids, idText)
    const found = await this.#inSteps(TEST, texts).catch(() => [])
    return texts.map((text, index) => found[index] !== 0 || this.#spoiled || this.#pending.has(text))
  }

  /** Whether Redis holds a finished filter. If not, nothing is ruled out until `rebuild`. */
  async isBuilt(): Promise<boolean> {
    return (await this.#run(TEST, [''])) !== null
  }

  /**
   * Builds the filter anew from all ids, and swaps it in at the end; resolves to their number. `readIds`
   * is called once additions also reach the new filter, so that none can fall between the two.
   */
  async rebuild(readIds: () => Source<Id> | PromiseLike<Source<Id>>, size: BloomSize): Promise<number> {
    this.#parts.checkOpen()
    checkFunction(readIds, 'the source of ids')
    const token = newToken()
    const build = async (ids: Id[], isLast: boolean) => {
      if (await this.#run(BUILD, [token, hashesOf(ids.map(idText)), isLast ? 1 : 0])) return
      throw new HotkeepError(
        'REBUILD_LOST',
        `The new Bloom filter ${this.name} was evicted, or another rebuild began`,
      )
    }
    await this.#run(BEGIN, [token, ...geometry(size)])
    let count = 0
    for await (const ids of inBatches(await readIds(), IDS_PER_SCRIPT, 'the ids')) {
      await build(ids, false)
      count += ids.length
    }
    await build([], true)
    return count
  }

  #run(script: Script, args: Argument[]): Promise<unknown> {
    return this.#parts.commands.run(script, this.#keys, args).catch((error: unknown) => {
      throw redisFailure(`use the Bloom filter ${this.name}`, error)
    })
  }

  /** The replies, one for each id; undefined where there was no filter. */
  async #inSteps(script: Script, texts: string[]): Promise<unknown[]> {
    const { commands } = this.#parts
    const steps = commands
      .group(texts, () => this.#keys[0], IDS_PER_SCRIPT)
      .map(async (step) => {
        const replies = (await commands.run(script, this.#keys, [hashesOf(step)])) as unknown[] | null
        return replies ?? step.map(() => undefined)
      })
    return (await Promise.all(steps)).flat()
  }

  #retryLater(): void {
    if (this.#parts.closed) return
    this.#retryTimer ??= later(RETRY_MS, async () => {
      await this.#retry()
      this.#retryTimer = undefined
      if (this.#spoiled || this.#pending.size > 0) this.#retryLater()
    })
  }

  /** A Redis that is out of memory refuses additions, yet answers tests. No filter is better than a wrong one. */
  async #retry(): Promise<void> {
    const { commands, events } = this.#parts
    try {
      for (const step of commands.group([...this.#pending], () => this.#keys[0], IDS_PER_SCRIPT)) {
        await this.#inSteps(ADD, step)
        for (const text of step) this.#pending.delete(text)
      }
    } catch (error) {
      this.#spoiled ||= isRefusal(error) && !error.message.includes('READONLY')
    }
    if (!this.#spoiled) return
    if ((await commands.send(this.#keys[0], 'unlink', this.#keys).catch(() => undefined)) === undefined)
      return
    this.#spoiled = false
    this.#pending.clear()
    events.fail('BLOOM_DROPPED', `The Bloom filter ${this.name} missed some ids and was deleted; rebuild it`)
  }
}

export function checkBloom(bloom: unknown): BloomFilter | undefined {
  if (bloom === undefined || bloom instanceof BloomFilter) return bloom
  throw new OptionError('bloom', 'a filter from cache.bloom(name)', bloom)
}

function hashesOf(texts: string[]): Buffer {
  return Buffer.concat(texts.map((text) => hash('sha256', text, 'buffer').subarray(0, 2 * HASH_BYTES)))
}

/** The fewest bits that give the error rate, and the number of hashes that does so. */
function geometry(size: BloomSize): [bits: number, hashes: number] {
  const { capacity, errorRate = 0.01 } = checkObject(size, 'size', ['capacity', 'errorRate'])
  if (typeof errorRate !== 'number' || !(errorRate >= 1e-9 && errorRate <= 0.5)) {
    throw new OptionError('errorRate', 'a number from 0.000000001 to 0.5', errorRate)
  }
  const bitsPerId = -Math.log(errorRate) / Math.LN2 ** 2
  const ids = checkInteger(capacity, 'capacity', 1, Math.floor(MAX_BITS / bitsPerId))
  return [Math.max(64, Math.ceil(ids * bitsPerId)), Math.round(bitsPerId * Math.LN2)]
}
