import { type Client, type Cluster, unwrap } from '../driver/client.js'

interface Connection {
  status: string
  stream?: { destroyed: boolean }
}

/**
 * Call it when a command is sent. The function that it returns says whether one of the client's connections has
 * closed since, in which case ioredis may have sent the command twice.
 */
export function watchForResend(redis: Client): () => boolean {
  const plain = unwrap(redis)
  const connections = (plain.isCluster ? (plain as Cluster).nodes('master') : [plain]) as Connection[]
  const sockets = connections.filter(({ status }) => status === 'ready').map(({ stream }) => stream)
  return () => sockets.some((socket) => socket?.destroyed)
}
