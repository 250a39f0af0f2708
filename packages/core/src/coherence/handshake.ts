import type { Redis } from 'ioredis'
import { HotkeepError, messageOf } from '../base/errors.js'
import type { InvalidationMode } from '../base/events.js'
import { isRefusal } from '../redis/refusal.js'
import { type Identity, identify, isSameServer } from './identity.js'

export const TRACKING_CHANNEL = '__redis__:invalidate'

export interface HandshakeParts {
  /** Speaks RESP2: ioredis drops the invalidations that RESP3 would push. */
  receiver: Redis
  filler: Redis
  wanted: InvalidationMode | 'auto'
  /** hotkeep's own channels. */
  channels: string[]
  /** The server that the caller's client is on, where one address could lead to several. */
  caller: Promise<Identity> | undefined
}

export interface Terms {
  mode: InvalidationMode
  /** What was denied and done without, if anything. */
  shortfall: string | undefined
  hasFieldTtls: boolean
  /** Tells this server process from any other, and where INFO is allowed, from itself after a restart. */
  server: string
}

/** Connects both halves of a link to one server, and agrees on how invalidations will arrive. */
export async function handshake({
  receiver,
  filler,
  wanted,
  channels,
  caller,
}: HandshakeParts): Promise<Terms> {
  await Promise.all([connect(receiver), connect(filler)])
  const [here, there, callers] = await Promise.all([identify(filler), identify(receiver), caller])
  if (!isSameServer(here, there) || !isSameServer(here, callers ?? here)) {
    throw new HotkeepError(
      'SPLIT_ADDRESS',
      'the address leads to another server than the one that the client is on',
    )
  }

  const noTracking = wanted === 'broadcast' ? undefined : await refusalOf(startTracking(receiver, filler))
  const noBroadcasts = await refusalOf(receiver.subscribe(...channels))
  const tracks = wanted !== 'broadcast' && noTracking === undefined
  if (!tracks && wanted === 'tracking') {
    throw new HotkeepError(
      'DENIED',
      `key tracking is refused (${noTracking}); allow it, or use invalidation: 'auto'`,
    )
  }
  if (!tracks && noBroadcasts) {
    throw new HotkeepError('DENIED', `SUBSCRIBE is refused (${noBroadcasts}); allow it on the channels hk:*`)
  }
  // A server that knows the command complains of its arguments instead.
  const hasFieldTtls = !/unknown command|unsupported/i.test((await refusalOf(filler.call('hpttl'))) ?? '')
  return {
    mode: tracks ? 'tracking' : 'broadcast',
    shortfall:
      (noTracking && `key tracking is refused (${noTracking})`) ??
      (noBroadcasts && `SUBSCRIBE to hk:* is refused (${noBroadcasts})`),
    hasFieldTtls,
    server: here.runId ?? here.peer,
  }
}

/** `connect()` alone rejects with "Connection is closed", whatever the cause. */
function connect(connection: Redis): Promise<void> {
  return new Promise((resolve, reject) => {
    connection.once('error', reject)
    connection.connect().then(resolve, reject)
  })
}

/** OPTIN keeps reads that make no copy out of the server's tracking table. */
async function startTracking(receiver: Redis, filler: Redis): Promise<void> {
  const id = await receiver.client('ID')
  await receiver.subscribe(TRACKING_CHANNEL)
  await filler.client('TRACKING', 'ON', 'REDIRECT', id, 'OPTIN')
  // An ACL can deny this subcommand alone. It applies to the next command, so one must follow.
  await filler.client('CACHING', 'YES')
  await filler.ping()
}

async function refusalOf(reply: Promise<unknown>): Promise<string | undefined> {
  try {
    await reply
    return undefined
  } catch (error) {
    if (isRefusal(error)) return messageOf(error)
    throw error
  }
}
