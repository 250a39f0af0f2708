import type { Cluster, Redis } from 'ioredis'
import { OptionError } from './errors.js'

export type Client = Redis | Cluster

/** Set on `cache.client`, and not on the client that it wraps. */
export const WRAPPED = Symbol.for('hotkeep.wrapped')

export function isClient(value: unknown): value is Client {
  return typeof (value as Client | undefined)?.sendCommand === 'function' && 'scriptsSet' in (value as Client)
}

export function checkClient(value: unknown): void {
  if (!isClient(value)) throw new OptionError('the client', 'a Redis or a Cluster of ioredis 5 or 6', value)
}
