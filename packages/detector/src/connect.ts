import { type Client, connectByUrl } from 'hotkeep/protocol'
import { Cluster, Redis } from 'ioredis'

export function connect(url: string, sentinel?: string): Promise<Client> {
  return connectByUrl({ Redis, Cluster }, url, sentinel, { connectionName: 'hotkeep:detector' })
}
