import { flashSale, onlineCount } from 'hotkeep/patterns'
import { Redis } from 'ioredis'
import type { Workload } from '../harness/suite.js'

export interface SaleParams {
  url: string
  /** Whether 500 others have taken every place. If not, each entry wins. */
  soldOut: boolean
}

export interface HeartbeatParams {
  url: string
  users: number
  /** Heartbeats that arrive in one window. */
  perWindow: number
}

const stockOf = (soldOut: boolean) => (soldOut ? 500 : 1_000_000)

const ENTER = `
local position = redis.call('hget', KEYS[1], ARGV[1])
if position then return tonumber(position) end
position = redis.call('hlen', KEYS[1]) + 1
if position > tonumber(ARGV[2]) then return 0 end
redis.call('hset', KEYS[1], ARGV[1], position)
return position`

function entering(
  soldOut: boolean,
  reopen: () => Promise<unknown>,
  wins: (user: string) => Promise<boolean>,
): Workload {
  return {
    async beforeRound() {
      await reopen()
      if (soldOut)
        await Promise.all(Array.from({ length: stockOf(true) }, (_, user) => wins(`early-${user}`)))
    },
    operation: (index) => wins(`user-${index}`),
    expected: () => !soldOut,
  }
}

export function hotkeepSale({ url, soldOut }: SaleParams): Workload {
  const sale = flashSale(new Redis(url), `sale:${process.pid}`)
  const reopen = () => sale.remove().then(() => sale.open({ stock: stockOf(soldOut) }))
  return entering(soldOut, reopen, async (user) => (await sale.enter(user)).won)
}

export async function scriptPerEntry({ url, soldOut }: SaleParams): Promise<Workload> {
  const redis = new Redis(url)
  const key = `sale:${process.pid}`
  const sha = String(await redis.script('LOAD', ENTER))
  const wins = async (user: string) => (await redis.evalsha(sha, 1, key, user, stockOf(soldOut))) !== 0
  return entering(soldOut, () => redis.del(key), wins)
}

/** A window ends by its number of heartbeats and not by the timer, so that every write is in the time. */
export async function hotkeepHeartbeats({ url, users, perWindow }: HeartbeatParams): Promise<Workload> {
  const online = onlineCount(new Redis(url), `online:${process.pid}`, { window: '1h', onlineFor: '1h' })
  for (let user = 0; user < users; user++) online.heartbeat(`user-${user}`)
  await online.flush()
  return {
    operation(index) {
      online.heartbeat(`user-${index % users}`)
      return (index + 1) % perWindow === 0 ? online.flush().then(() => online.count()) : online.count()
    },
    expected: () => users,
  }
}

export async function zaddAndZcount({ url, users }: HeartbeatParams): Promise<Workload> {
  const redis = new Redis(url)
  const key = `online:${process.pid}`
  const beat = (user: number) => redis.zadd(key, Date.now(), `user-${user}`)
  await Promise.all(Array.from({ length: users }, (_, user) => beat(user)))
  return {
    operation: async (index) =>
      (await Promise.all([beat(index % users), redis.zcount(key, Date.now() - 3_600_000, '+inf')]))[1],
    expected: () => users,
  }
}
