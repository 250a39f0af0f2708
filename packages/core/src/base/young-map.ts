const DELETIONS_PER_MAP = 256

/**
 * A Map for what is in flight, whose entries come and go all the time. V8 links each table that a Map has used up to
 * its successor. Once one of them has grown old, minor collections keep the whole chain, with all that it ever held,
 * and that made them several times as long. So this starts a new Map now and then.
 */
export class YoungMap<Key, Value> {
  #map = new Map<Key, Value>()
  #deletions = 0

  get size(): number {
    return this.#map.size
  }

  get(key: Key): Value | undefined {
    return this.#map.size === 0 ? undefined : this.#map.get(key)
  }

  set(key: Key, value: Value): void {
    this.#map.set(key, value)
  }

  delete(key: Key): boolean {
    const wasThere = this.#map.delete(key)
    // Copying takes time for each entry, so a larger Map is used for longer.
    if (++this.#deletions > DELETIONS_PER_MAP + 4 * this.#map.size) {
      this.#map = new Map(this.#map)
      this.#deletions = 0
    }
    return wasThere
  }

  /** A snapshot, as is `values`. */
  keys(): Key[] {
    return [...this.#map.keys()]
  }

  values(): Value[] {
    return [...this.#map.values()]
  }
}
