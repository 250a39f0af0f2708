import type { Clock } from '../../base/clock.js'
import type { Events } from '../../base/events.js'
import type { Closing } from '../closing.js'
import type { EntryStore } from '../store/store.js'
import { Additions } from './additions.js'
import { Bits } from './bits.js'
import { BloomFilter } from './bloom.js'
import { type BloomOptions, Builder } from './builder.js'

/** One app's Bloom filters, by name. */
export class Filters {
  readonly #byName = new Map<string, [BloomFilter, Builder]>()
  readonly #make: (name: string) => [BloomFilter, Builder]

  constructor({ prefix, commands }: EntryStore, events: Events, closing: Closing, clock: Clock) {
    this.#make = (name) => {
      const bits = new Bits(prefix, name, commands)
      const builder = new Builder(bits, events, closing, clock)
      return [
        new BloomFilter(bits, new Additions(bits, commands, events, closing, clock), builder, closing),
        builder,
      ]
    }
  }

  named(name: string, options?: BloomOptions): BloomFilter {
    const [filter, builder] = this.#byName.get(name) ?? this.#make(name)
    this.#byName.set(name, [filter, builder])
    if (options !== undefined) builder.setSource(options)
    return filter
  }
}
