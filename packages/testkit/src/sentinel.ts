import { Redis } from 'ioredis'
import type { ClientOptions, RedisServer } from './redis.js'
import { type Address, onAll, ServerGroup, type TopologyOptions, untilServers } from './server-group.js'

export interface SentinelOptions extends TopologyOptions {
  /** Milliseconds without an answer after which the sentinels replace the master. Default 30,000, as Sentinel's own. */
  downAfter?: number
}

const NAME = 'main'
const QUORUM = 2
const FAILOVER_TIMEOUT_MS = 5000

/** One field of a reply that alternates names and values. */
function field(reply: unknown, name: string): string {
  const pairs = reply as string[]
  return pairs.find((_, index) => index % 2 === 1 && pairs[index - 1] === name) ?? ''
}

/** A sentinel that has stalled for 2 s does nothing for the next 30. Before Redis 7, that cannot be changed. */
async function ignoreStalls(sentinel: RedisServer): Promise<void> {
  await sentinel.command('sentinel', 'debug', 'tilt-trigger', 600_000).catch((error) => {
    if (!/unknown .*subcommand/i.test(String(error))) throw error
  })
}

/** A master, a replica and three sentinels. */
export class SentinelGroup extends ServerGroup {
  /** The master's name, as the sentinels know it. */
  readonly name = NAME
  readonly sentinels: RedisServer[] = []
  #masterPort = 0
  #replicaPort = 0

  static start({ proxied, ...options }: SentinelOptions): Promise<SentinelGroup> {
    const group = new SentinelGroup(proxied)
    return group.setUp(() => group.#form(options))
  }

  /** The server that began as the master. After a failover, ask `currentMaster()`. */
  get master(): RedisServer {
    return this.serverAt(this.#masterPort)
  }

  /** The server that began as the replica. */
  get replica(): RedisServer {
    return this.serverAt(this.#replicaPort)
  }

  /** What `new Redis()` needs to connect, through the proxies if any. Plain data, so another process can use it. */
  get clientOptions(): { name: string; sentinels: Address[]; natMap: Record<string, Address> } {
    return { name: NAME, sentinels: this.sentinels.map((one) => this.addressOf(one)), natMap: this.natMap }
  }

  /** A new client that ignores `error` events and is disconnected by `stop()`. */
  client(options: ClientOptions = {}): Redis {
    return this.own(new Redis({ ...this.clientOptions, ...options }).on('error', () => {}))
  }

  /** The master, according to the first sentinel that can answer. */
  currentMaster(): Promise<RedisServer> {
    return this.#masterSeenBy(this.#leader())
  }

  /**
   * Runs SENTINEL FAILOVER, and resolves to the new master once every sentinel names it. The old master
   * goes on answering for about 10 s, until the sentinels demote it; a second failover waits for that.
   */
  async failover(): Promise<RedisServer> {
    const leader = this.#leader()
    const old = await this.#masterSeenBy(leader)
    const next = old === this.master ? this.replica : this.master
    await untilServers(`the sentinels to promote port ${next.port}`, async () => {
      const state = await leader.command('sentinel', 'master', NAME)
      const idle = !field(state, 'flags').includes('failover_in_progress')
      if (idle && Number(field(state, 'port')) === old.port && (await this.#hasGoodReplica(leader))) {
        await leader.command('sentinel', 'failover', NAME)
      }
      return onAll(this.sentinels, async (sentinel) => (await this.#masterSeenBy(sentinel)) === next)
    })
    return next
  }

  #leader(): RedisServer {
    const leader = this.sentinels.find((sentinel) => sentinel.responsive)
    if (!leader) throw new Error('Every sentinel is killed or paused')
    return leader
  }

  async #masterSeenBy(sentinel: RedisServer): Promise<RedisServer> {
    const [, port] = (await sentinel.command('sentinel', 'get-master-addr-by-name', NAME)) as string[]
    return this.serverAt(Number(port))
  }

  async #hasGoodReplica(sentinel: RedisServer): Promise<boolean> {
    const replicas = (await sentinel.command('sentinel', 'replicas', NAME)) as unknown[]
    return replicas.some((one) => field(one, 'flags') === 'slave' && field(one, 'master-host') !== '?')
  }

  async #form({ args = [], downAfter = 30_000 }: SentinelOptions): Promise<void> {
    const master = await this.startServer({ args })
    const replica = await this.startServer({ args: ['--replicaof', master.host, `${master.port}`, ...args] })
    this.#masterPort = master.port
    this.#replicaPort = replica.port
    await untilServers('the replica to sync', async () => {
      const [, , , state] = (await replica.command('role')) as unknown[]
      return state === 'connected' && /state=online/.test(String(await master.command('info', 'replication')))
    })

    const sentinel = [
      `sentinel monitor ${NAME} ${master.host} ${master.port} ${QUORUM}`,
      `sentinel down-after-milliseconds ${NAME} ${downAfter}`,
      `sentinel failover-timeout ${NAME} ${FAILOVER_TIMEOUT_MS}`,
    ]
    this.sentinels.push(...(await Promise.all([1, 2, 3].map(() => this.startServer({ sentinel })))))
    await Promise.all(this.sentinels.map(ignoreStalls))
    // Sentinels greet each other every 2 s. Passing the first greetings on saves that wait.
    for (const from of this.sentinels) {
      const id = await from.command('sentinel', 'myid')
      const hello = [from.host, from.port, id, 0, NAME, master.host, master.port, 0].join()
      await Promise.all(this.sentinels.map((to) => to.command('publish', '__sentinel__:hello', hello)))
    }
    await untilServers('the sentinels to know the replica', () =>
      onAll(this.sentinels, (one) => this.#hasGoodReplica(one)),
    )
  }
}

/** Starts a master, a replica and three sentinels, and resolves when they are able to fail over. */
export function startSentinel(options: SentinelOptions = {}): Promise<SentinelGroup> {
  return SentinelGroup.start(options)
}
