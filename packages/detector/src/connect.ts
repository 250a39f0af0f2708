import { type Client, connectByUrl } from 'hotkeep/protocol'
import { Cluster, Redis, type RedisOptions } from 'ioredis'

export function connect(url: string, sentinel?: string): Promise<Client> {
  return connectByUrl({ Redis, Cluster }, url, sentinel, { connectionName: 'hotkeep:detector' })
}

/** Names the Redis that a client was given, in a way that survives failovers and suits a file system. */
export function nameOf(client: Client): string {
  const { startupNodes } = client as unknown as { startupNodes?: (RedisOptions | string | number)[] }
  const given = startupNodes?.[0] ?? (client.options as RedisOptions)
  if (typeof given !== 'object')
    return String(given)
      .replace(/^.*@|^\w+:\/\//, '')
      .replace(/[^\w.]+/g, '-')
  const { host, port, path, name, sentinels } = given
  const parts = sentinels ? [name, sentinels[0]?.host, sentinels[0]?.port] : path ? [path] : [host, port]
  return parts.join('-').replace(/[^\w.]+/g, '-')
}
