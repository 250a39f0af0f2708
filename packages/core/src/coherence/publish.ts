import type { Topology } from '../driver/topology.js'
import {
  encodeInvalidation,
  type Invalidation,
  invalidationChannel,
  MAX_INVALIDATION_KEYS,
} from '../protocol/invalidation.js'
import { mayHaveCopies } from '../protocol/keys.js'

/** Publishes one message, and resolves to the number of its receivers. */
export type Publish = (channel: string, message: Buffer) => Promise<unknown>

/** Splits keys into runs that each fit one message. Those too long to have a copy anywhere are left out. */
export function inMessages(names: readonly string[]): string[][] {
  const kept = names.filter(mayHaveCopies)
  return Array.from({ length: Math.ceil(kept.length / MAX_INVALIDATION_KEYS) }, (_, index) =>
    kept.slice(index * MAX_INVALIDATION_KEYS, (index + 1) * MAX_INVALIDATION_KEYS),
  )
}

/** Tells every instance that these keys, or with null all keys, have changed. It gives a reply for each message. */
export function publishInvalidation(
  topology: Topology,
  publish: Publish,
  names: readonly string[] | null,
  { db = topology.db, confirm }: { db?: number; confirm?: Invalidation['confirm'] } = {},
): Promise<unknown[]> {
  const send = (run: string[] | null) =>
    publish(
      invalidationChannel(db),
      encodeInvalidation({ keys: run?.map((name) => topology.physical(name)) ?? null, confirm }),
    )
  return Promise.all((names ? inMessages(names) : [null]).map(send))
}
