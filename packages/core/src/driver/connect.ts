import type * as ioredis from 'ioredis'
import { withDeadline } from '../base/deadline.js'
import { HotkeepError, messageOf } from '../base/errors.js'

/** A client with all of ioredis's commands, as a service has. */
export type Client = ioredis.Redis | ioredis.Cluster

const CONNECT_TIMEOUT_MS = 10_000

const retryStrategy = (attempt: number) => Math.min(attempt * 100, 1000)

/**
 * Opens a client for a URL, as a Cluster if the server turns out to be part of one. With `sentinel`,
 * the URL is a sentinel's, and its credentials are the master's. The classes are the caller's, since the
 * SDK never loads ioredis itself.
 */
export async function connectByUrl(
  { Redis, Cluster }: Pick<typeof ioredis, 'Redis' | 'Cluster'>,
  url: string,
  sentinel: string | undefined,
  own: Pick<ioredis.RedisOptions, 'connectionName' | 'keyPrefix' | 'maxRetriesPerRequest'>,
): Promise<Client> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new HotkeepError(
      'INVALID_OPTION',
      'redis must be a URL such as redis://127.0.0.1:6379 or rediss://user:password@host',
    )
  }
  const common = { ...own, lazyConnect: true, disconnectTimeout: 0 } satisfies ioredis.RedisOptions
  const first = new Redis(url, { ...common, retryStrategy })
  const { host, port, username, password } = first.options
  const tls = url.startsWith('rediss:') ? {} : undefined
  const login = { ...common, username, password, tls }
  const address = `${host}:${port}`
  if (sentinel !== undefined) {
    const secure = tls && { enableTLSForSentinelMode: true, sentinelTLS: tls }
    const sentinelPassword = process.env.HOTKEEP_SENTINEL_PASSWORD
    const where = { sentinels: [{ host, port }], name: sentinel, sentinelPassword, failoverDetector: true }
    return open(new Redis({ ...login, ...secure, ...where, retryStrategy }), address)
  }
  await open(first, address)
  // An ACL or a proxy may refuse INFO; the server is then taken to stand alone.
  const info = await withDeadline(first.info('cluster'), CONNECT_TIMEOUT_MS, 'INFO').catch(() => '')
  if (!info.includes('cluster_enabled:1')) return first
  first.disconnect()
  const options = {
    lazyConnect: true,
    slotsRefreshInterval: 1000,
    clusterRetryStrategy: retryStrategy,
    redisOptions: login,
  }
  return open(new Cluster([{ host, port }], options), address)
}

/** Errors name the address alone: the URL may hold a password. */
async function open<C extends Client>(client: C, address: string): Promise<C> {
  const failed = new Promise<never>((_, reject) => client.on('error', reject))
  try {
    await withDeadline(Promise.race([failed, client.connect()]), CONNECT_TIMEOUT_MS, 'The connection')
    return client
  } catch (error) {
    client.disconnect()
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error)
    throw new HotkeepError('UNAVAILABLE', `Cannot connect to Redis at ${address}: ${cause}`)
  }
}

/** Names the Redis that a client was given, in a way that survives failovers and suits a file system. */
export function nameOf(client: Client): string {
  const { startupNodes } = client as unknown as { startupNodes?: (ioredis.RedisOptions | string | number)[] }
  const given = startupNodes?.[0] ?? (client.options as ioredis.RedisOptions)
  if (typeof given !== 'object')
    return String(given)
      .replace(/^.*@|^\w+:\/\//, '')
      .replace(/[^\w.]+/g, '-')
  const { host, port, path, name, sentinels } = given
  const parts = sentinels ? [name, sentinels[0]?.host, sentinels[0]?.port] : path ? [path] : [host, port]
  return parts.join('-').replace(/[^\w.]+/g, '-')
}
