import { hash } from 'node:crypto'
import { checkInteger, checkObject } from '../../base/check.js'
import { OptionError } from '../../base/errors.js'
import type { Argument, Script } from '../../base/script.js'
import type { Commands } from '../../driver/commands.js'
import { redisFailure } from '../errors.js'
import { RESERVED } from '../keys.js'
import { KEYS_PER_SCRIPT } from '../store/limits.js'
import { ADD, BEGIN, BUILD, HASH_BYTES, TEST } from './scripts.js'

/** 256 MiB. */
const MAX_BITS = 2 ** 31

export interface BloomSize {
  /** The number of ids to make room for. Past it, more absent ids get through. */
  capacity: number
  /** The share of absent ids that get through at that capacity. Default 0.01. */
  errorRate?: number | undefined
}

export type Geometry = [bits: number, hashes: number]

/** One Bloom filter in Redis. */
export class Bits {
  readonly name: string
  /** The live filter and the one being built, in one slot. */
  readonly keys: [string, string]
  readonly #commands: Commands

  constructor(prefix: string, name: string, commands: Commands) {
    if (typeof name !== 'string' || !/^[\w.:-]{1,200}$/.test(name)) {
      throw new OptionError("a Bloom filter's name", '1 to 200 letters, digits, or any of _ . : -', name)
    }
    const live = `${prefix}${RESERVED}bloom:{${name}}`
    this.name = name
    this.keys = [live, `${live}:next`]
    this.#commands = commands
  }

  /** Rejects with Redis's own error, as `test` and `remove` do. */
  async add(texts: string[]): Promise<void> {
    await this.#inSteps(ADD, texts)
  }

  /** Undefined if there is no filter. */
  async test(texts: string[]): Promise<boolean[] | undefined> {
    const steps = (await this.#inSteps(TEST, texts)) as (unknown[] | null)[]
    return steps.includes(null) ? undefined : steps.flat().map((found) => Number(found) !== 0)
  }

  remove(): Promise<unknown> {
    return this.#commands.send(this.keys[0], 'unlink', this.keys)
  }

  async isBuilt(): Promise<boolean> {
    return (await this.#run(TEST, [''])) !== null
  }

  /** Starts a build. One that `isRepair` starts only if there is no filter and no other build, as the result tells. */
  async begin(token: string, geometry: Geometry, isRepair: boolean): Promise<boolean> {
    return Number(await this.#run(BEGIN, [token, ...geometry, isRepair ? 1 : 0])) === 1
  }

  /** Resolves to false if the build is no longer this token's. */
  async build(token: string, texts: string[], isLast: boolean): Promise<boolean> {
    return Number(await this.#run(BUILD, [token, hashesOf(texts), isLast ? 1 : 0])) === 1
  }

  #run(script: Script, args: Argument[]): Promise<unknown> {
    return this.#commands.run(script, this.keys, args).catch((error: unknown) => {
      throw redisFailure(`use the Bloom filter ${this.name}`, error)
    })
  }

  #inSteps(script: Script, texts: string[]): Promise<unknown[]> {
    const steps = this.#commands.group(texts, () => this.keys[0], KEYS_PER_SCRIPT)
    return Promise.all(steps.map((step) => this.#commands.run(script, this.keys, [hashesOf(step)])))
  }
}

function hashesOf(texts: string[]): Buffer {
  return Buffer.concat(texts.map((text) => hash('sha256', text, 'buffer').subarray(0, 2 * HASH_BYTES)))
}

/** The fewest bits that give the error rate, and the number of hashes that does so. */
export function geometryOf(size: unknown): Geometry {
  const { capacity, errorRate = 0.01 } = checkObject(size, 'size', ['capacity', 'errorRate'])
  if (typeof errorRate !== 'number' || !(errorRate >= 1e-9 && errorRate <= 0.5)) {
    throw new OptionError('errorRate', 'a number from 0.000000001 to 0.5', errorRate)
  }
  const bitsPerId = -Math.log(errorRate) / Math.LN2 ** 2
  const ids = checkInteger(capacity, 'capacity', 1, Math.floor(MAX_BITS / bitsPerId))
  return [Math.max(64, Math.ceil(ids * bitsPerId)), Math.round(bitsPerId * Math.LN2)]
}
