import type { Clock } from '../../base/clock.js'
import { OptionError } from '../../base/errors.js'
import type { Events } from '../../base/events.js'
import type { Closing } from '../closing.js'
import type { EntryStore } from '../store/store.js'
import type { Retries } from '../write/retries.js'
import { Additions } from './additions.js'
import { BloomFilter } from './bloom.js'
import { type BloomOptions, Builder } from './builder.js'

/** One app's Bloom filters, by name. */
export class Filters {
  readonly #byName = new Map<string, [BloomFilter, Builder]>()
  readonly #make: (name: string) => [BloomFilter, Builder]

  constructor(
    store: EntryStore,
    events: Events,
    closing: Closing,
    retries: Retries,
    clock: Clock,
    isOff: () => boolean,
  ) {
    this.#make = (name) => {
      if (typeof name !== 'string' || !/^[\w.:-]{1,200}$/.test(name)) {
        throw new OptionError("a Bloom filter's name", '1 to 200 letters, digits, or any of _ . : -', name)
      }
      const bits = store.bits(name)
      const builder = new Builder(bits, events, closing, clock)
      return [
        new BloomFilter(
          bits,
          new Additions(bits, store.servers, events, retries, clock),
          builder,
          closing,
          isOff,
        ),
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
