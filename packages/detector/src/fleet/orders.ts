import {
  type Bus,
  type DetectorMessage,
  HotkeepError,
  instanceChannel,
  messageOf,
  toInstance,
  withDeadline,
} from 'hotkeep/protocol'
import type { Instance } from './instances.js'

const TIMEOUT_MS = 3000
const MAX_TRIES = 3

/**
 * Has instances invalidate keys for an operator. An instance does it, not the detector, because only it
 * is sure to reach the Redis that holds the data, with the right db, prefix and rights.
 */
export class Orders {
  readonly #id: string
  readonly #bus: Bus
  readonly #waiting = new Map<number, (error: string) => void>()
  #lastRequest = 0

  constructor(id: string, bus: Bus) {
    this.#id = id
    this.#bus = bus
  }

  /** Asks one of `instances`, which are of one scope, and another if that one fails. */
  async invalidate(instances: Instance[], keys: string[]): Promise<void> {
    let cause = ''
    for (const instance of instances.toSorted((a, b) => b.heardAt - a.heardAt).slice(0, MAX_TRIES)) {
      const request = ++this.#lastRequest
      const answer = new Promise<string>((resolve) => this.#waiting.set(request, resolve))
      void this.#bus.send(
        instanceChannel(instance.id),
        toInstance.encode({ type: 'order', from: this.#id, request, keys }),
      )
      cause = await withDeadline(answer, TIMEOUT_MS, 'The order').catch(messageOf)
      this.#waiting.delete(request)
      if (cause === '') return
    }
    throw new HotkeepError('UNAVAILABLE', `No instance confirmed the invalidation: ${cause}`)
  }

  hear({ request, error }: DetectorMessage<'done'>): void {
    this.#waiting.get(request)?.(error)
  }
}
