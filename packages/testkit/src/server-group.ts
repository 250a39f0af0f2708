import { type FaultProxy, startProxy } from './proxy.js'
import { type RedisServer, type RedisServerOptions, startRedis } from './redis.js'
import { until } from './until.js'

export interface Address {
  host: string
  port: number
}

export interface TopologyOptions {
  /** Puts a `FaultProxy` between clients and each server. Servers still reach each other directly. Default false. */
  proxied?: boolean
  /** Further command-line arguments for every data server. */
  args?: string[]
}

const TOPOLOGY_TIMEOUT_MS = 90_000

/** Waits for servers to agree on something, which takes seconds at best. */
export function untilServers<T>(message: string, condition: () => Promise<T>) {
  return until(condition, { timeout: TOPOLOGY_TIMEOUT_MS, message })
}

/** Whether `condition` holds on each of the servers that can answer. */
export async function onAll(
  servers: RedisServer[],
  condition: (server: RedisServer) => Promise<boolean>,
): Promise<boolean> {
  return (await Promise.all(servers.filter((server) => server.responsive).map(condition))).every(Boolean)
}

/** What Sentinel and Cluster share: servers, their proxies and their clients, which all stop together. */
export class ServerGroup {
  /** Maps each server's address to its proxy's, for ioredis. Empty unless `proxied`. */
  readonly natMap: Record<string, Address> = {}
  readonly #proxied: boolean
  readonly #starts: Promise<unknown>[] = []
  readonly #servers: RedisServer[] = []
  readonly #proxies = new Map<RedisServer, FaultProxy>()
  readonly #clients: { status: string; disconnect(): void }[] = []

  constructor(proxied = false) {
    this.#proxied = proxied
  }

  /** Every proxy. Empty unless `proxied`. */
  get proxies(): FaultProxy[] {
    return [...this.#proxies.values()]
  }

  /** The proxy in front of `server`. */
  proxyOf(server: RedisServer): FaultProxy {
    const proxy = this.#proxies.get(server)
    if (!proxy) throw new Error(`Port ${server.port} has no proxy: start the servers with { proxied: true }`)
    return proxy
  }

  /** Disconnects the clients and ends every server and proxy. */
  async stop(): Promise<void> {
    await Promise.allSettled(this.#starts)
    for (const client of this.#clients.splice(0)) if (client.status !== 'end') client.disconnect()
    await Promise.all([...this.proxies, ...this.#servers].map((part) => part.stop()))
  }

  /** Runs the set-up, and stops whatever it had started if it fails. */
  protected async setUp(steps: () => Promise<void>): Promise<this> {
    try {
      await steps()
      return this
    } catch (error) {
      await this.stop()
      throw error
    }
  }

  protected startServer(options: RedisServerOptions): Promise<RedisServer> {
    const start = startRedis(options).then(async (server) => {
      this.#servers.push(server)
      if (this.#proxied) {
        const proxy = await startProxy(server.port)
        this.#proxies.set(server, proxy)
        this.natMap[`${server.host}:${server.port}`] = { host: proxy.host, port: proxy.port }
      }
      return server
    })
    this.#starts.push(start)
    return start
  }

  protected serverAt(port: number): RedisServer {
    const server = this.#servers.findLast((candidate) => candidate.port === port)
    if (!server) throw new Error(`None of these servers is on port ${port}`)
    return server
  }

  /** Where a client should connect to reach `server`. */
  protected addressOf(server: RedisServer): Address {
    const { host, port } = this.#proxies.get(server) ?? server
    return { host, port }
  }

  protected own<Client extends { status: string; disconnect(): void }>(client: Client): Client {
    this.#clients.push(client)
    return client
  }
}
