import { createHash } from 'node:crypto'
import type { Client, Key, Value } from './arguments.js'

export type Script<Reply> = (redis: Client, keys: Key[], args: Value[]) => Promise<Reply>

/** An integer reply, which is text on a client with `stringNumbers`. */
export type Integer = number | string

/** Lua that sets `micros` and `now` (milliseconds) from Redis's clock. */
export const NOW = `
local time = redis.call('time')
local micros = time[1] * 1000000 + time[2]
local now = math.floor(micros / 1000)`

/**
 * A script always runs on the master and is never answered from a copy, so patterns read through one too.
 * `defineCommand` loads it on each connection in order, and routes it by its key in an autopipeline.
 */
export function script<Reply>(numberOfKeys: number, lua: string, replies: '' | 'Buffer' = ''): Script<Reply> {
  const name = `hotkeep${createHash('sha1').update(lua).digest('hex').slice(0, 16)}`
  const method = name + replies
  type Defined = Record<string, (keys: Key[], args: Value[]) => Promise<Reply>>
  return (redis, keys, args) => {
    if (!(method in redis)) redis.defineCommand(name, { numberOfKeys, lua })
    return ((redis as unknown as Defined)[method] as Defined[string])(keys, args)
  }
}
