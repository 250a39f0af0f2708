import type { Commands } from './commands.js'

/** Keys to an MGET. Redis works on the next one while the process decodes the last. */
const KEYS_PER_READ = 256

/** The key's bytes; null if it is missing or no string; the failure if its node did not answer. */
export type Reading = Buffer | null | Error

interface Turn {
  /** Each key's place among the readings. */
  places: Map<string, number>
  readings: Promise<Reading[]>
}

/**
 * Merges the reads of one event-loop turn into MGETs. A read never joins one that was already sent,
 * so it sees every write that Redis confirmed before it was asked for.
 */
export class Reads {
  readonly #commands: Commands
  #turn: Turn | undefined

  constructor(commands: Commands) {
    this.#commands = commands
  }

  /** Adds a key to this turn's read, and returns its place in `readings`. */
  add(name: string): number {
    const { places } = this.#current()
    const known = places.get(name)
    if (known !== undefined) return known
    places.set(name, places.size)
    return places.size - 1
  }

  /** The outcome of this turn's read: one promise for all callers, which never rejects. */
  get readings(): Promise<Reading[]> {
    return this.#current().readings
  }

  async get(names: readonly string[]): Promise<Reading[]> {
    const places = names.map((name) => this.add(name))
    const readings = await this.readings
    return places.map((place) => readings[place] as Reading)
  }

  #current(): Turn {
    if (this.#turn) return this.#turn
    const places = new Map<string, number>()
    const readings = new Promise<Reading[]>((resolve) => {
      setImmediate(() => {
        this.#turn = undefined
        resolve(this.#send(places))
      })
    })
    this.#turn = { places, readings }
    return this.#turn
  }

  async #send(places: Map<string, number>): Promise<Reading[]> {
    const groups = this.#commands.group([...places.keys()], (name) => name, KEYS_PER_READ)
    const replies = await Promise.all(
      groups.map((names) =>
        this.#commands.send(names[0] as string, 'mget', names).catch((error) => names.map(() => error)),
      ) as Promise<Reading[]>[],
    )
    if (replies.length === 1) return replies[0] as Reading[]
    const readings = new Array<Reading>(places.size)
    groups.forEach((names, group) => {
      names.forEach((name, index) => {
        readings[places.get(name) as number] = replies[group]?.[index] as Reading
      })
    })
    return readings
  }
}
