import type { Rule } from 'hotkeep'
import type { Target } from '../harness/topologies.js'

export type Hash = Record<string, string>

/** The calls that the pages make. Each client makes them in the way that suits it best. */
export interface Store {
  get(key: string): Promise<string | null>
  /** The keys share a slot. */
  mget(keys: string[]): Promise<(string | null)[]>
  hgetall(key: string): Promise<Hash>
  /** The keys may be on any nodes. */
  hgetallEach(keys: string[]): Promise<Hash[]>
  /** The members with the highest scores, highest first. */
  top(key: string, count: number): Promise<string[]>
  sismember(key: string, member: string): Promise<boolean>
  set(key: string, value: string): Promise<unknown>
  hset(key: string, fields: Hash): Promise<unknown>
  zadd(key: string, score: number, member: string): Promise<unknown>
  /** Counts a request with `LIMITER`, and resolves to the count in this window. */
  limitByScript(key: string): Promise<number>
  /** The same with INCR and PEXPIRE in a transaction. */
  limitByMulti(key: string): Promise<number>
  /** How many entries the local tier holds. */
  held(): number | Promise<number>
  close(): unknown
}

export const WINDOW_MS = 60_000

/** A fixed-window rate limiter. */
export const LIMITER = `
local count = redis.call('incr', KEYS[1])
if count == 1 then redis.call('pexpire', KEYS[1], ARGV[1]) end
return count`

/** What each kind of local tier needs to know about the keys. */
export interface Caching {
  /** hotkeep's rules. */
  rules: Rule[]
  /** valkey-glide limits its cache by size alone, so this is the size at which it holds about as many entries as the others. */
  glideKb: number
}

/** How a client reaches Redis. */
export interface Route {
  topology: Target['topology']
  /** For each server, its own port and the one to connect to, which is its link's if it has one. */
  ports: [own: number, dialled: number][]
}

export const HOST = '127.0.0.1'

export function seedOf({ ports }: Route) {
  return { host: HOST, port: ports[0]?.[1] ?? Number.NaN }
}

/** A Cluster names its nodes by their own addresses, so a client needs this map to stay on the links. */
export function addressMapOf({ ports }: Route) {
  return Object.fromEntries(ports.map(([own, port]) => [`${HOST}:${own}`, { host: HOST, port }]))
}
