import type { Events } from '../../base/events.js'
import { type Publish, publishInvalidation } from '../../coherence/publish.js'
import type { Commands } from '../../driver/commands.js'
import { isRefusal } from '../../driver/refusal.js'
import type { LocalTier } from '../../local/tier.js'
import { invalidationChannel } from '../../protocol/invalidation.js'

/** Publishes the names of changed keys, which drops their copies and wakes their waiters everywhere. */
export class InvalidationPublisher {
  readonly mayPublish: (name: string) => boolean
  readonly #commands: Commands
  readonly #tier: LocalTier
  readonly #events: Events
  #denied = false

  constructor(commands: Commands, tier: LocalTier, events: Events, mayPublish: (name: string) => boolean) {
    this.mayPublish = mayPublish
    this.#commands = commands
    this.#tier = tier
    this.#events = events
  }

  /**
   * Drops the local copies and publishes `shown`, ignoring a failure. Use it only where a lost message does
   * no harm, because copies expire and waiters time out without it.
   */
  async dropAndPublish(names: string[], shown = names): Promise<void> {
    for (const name of names) this.#tier.drop(name)
    await this.publish(shown).catch(() => {})
  }

  /** Rejects if Redis does not confirm it. */
  async publish(names: string[]): Promise<void> {
    const { topology } = this.#commands
    const channel = invalidationChannel(topology.db)
    const publish: Publish = (to, message) =>
      this.#commands.send(names[0] as string, 'publish', [to, message])
    try {
      await publishInvalidation(topology, publish, names)
    } catch (error) {
      // Trying again would not help, and a copy that hears nothing still ends within `maxStale`.
      if (!isRefusal(error)) throw error
      if (!this.#denied) this.#events.fail('BROADCAST_FAILED', `could not publish on ${channel}`, error)
      this.#denied = true
    }
  }
}
