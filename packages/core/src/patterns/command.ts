import { type Argument, Script } from '../base/script.js'
import type { Client } from '../driver/client.js'
import type { Key } from './arguments.js'

/** Runs one script over the caller's own client. */
export type Command<Reply> = (redis: Client, keys: Key[], args: Argument[]) => Promise<Reply>

/** An integer reply, which is text on a client with `stringNumbers`. */
export type Integer = number | string

/**
 * A script always runs on the master and is never answered from a copy, so patterns read through one too.
 * `defineCommand` loads it on each connection in order, and routes it by its key in an autopipeline.
 */
export function command<Reply>(
  numberOfKeys: number,
  lua: string,
  replies: '' | 'Buffer' = '',
): Command<Reply> {
  const { source, sha } = new Script(lua)
  const name = `hotkeep${sha.slice(0, 16)}`
  const method = name + replies
  type Defined = Record<string, (keys: Key[], args: Argument[]) => Promise<Reply>>
  return (redis, keys, args) => {
    if (!(method in redis)) redis.defineCommand(name, { numberOfKeys, lua: source })
    return ((redis as unknown as Defined)[method] as Defined[string])(keys, args)
  }
}
