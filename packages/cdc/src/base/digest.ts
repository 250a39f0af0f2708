import { hash } from 'node:crypto'

/** A short name for a value, to tell later whether it has changed. */
export function digest(value: unknown): string {
  return hash('sha256', JSON.stringify(value), 'hex').slice(0, 16)
}
