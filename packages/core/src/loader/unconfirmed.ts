/** Past this many, the names give way to one mark on their common prefix. */
export const MAX_UNCONFIRMED = 100_000
const MAX_PREFIXES = 100

/**
 * The deletions that Redis has yet to confirm, by name or by prefix. What Redis holds under them is
 * not to be trusted. Each has a serial number, so that an attempt clears only those that came before it.
 */
export class Unconfirmed {
  serial = 0
  readonly names = new Map<string, number>()
  readonly prefixes = new Map<string, number>()

  get size(): number {
    return this.names.size + this.prefixes.size
  }

  has(name: string): boolean {
    if (this.size === 0) return false
    for (const prefix of this.prefixes.keys()) if (name.startsWith(prefix)) return true
    return this.names.has(name)
  }

  /** It goes to the back of the line. `everything` is the prefix to fall back on. */
  add(kind: 'names' | 'prefixes', item: string, everything: string): void {
    this[kind].delete(item)
    this[kind].set(item, ++this.serial)
    if (this.names.size <= MAX_UNCONFIRMED && this.prefixes.size <= MAX_PREFIXES) return
    this.names.clear()
    this.prefixes.clear()
    this.prefixes.set(everything, this.serial)
  }

  /** Redis has confirmed an attempt that began when `serial` was current. */
  clear(kind: 'names' | 'prefixes', item: string, serial: number): void {
    if ((this[kind].get(item) ?? Number.POSITIVE_INFINITY) <= serial) this[kind].delete(item)
  }
}
