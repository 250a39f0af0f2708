import { type Argument, Script } from '../base/script.js'
import { catchAskingErrors } from '../driver/asking.js'
import { type Client, unwrap } from '../driver/client.js'
import { buildCommand } from '../driver/command.js'
import { defineScript } from '../driver/define-script.js'
import { isRedirect } from '../driver/refusal.js'
import type { Key } from './arguments.js'

/** Runs one script over the caller's own client. */
export type Command<Reply> = (redis: Client, keys: Key[], args: Argument[]) => Promise<Reply>

/** An integer reply, which is text on a client with `stringNumbers`. */
export type Integer = number | string

/**
 * A script always runs on the master and is never answered from a copy, so patterns read through one too.
 * `defineCommand` loads it on each connection in order, and routes it by its key in an autopipeline.
 *
 * Some proxies route a script by its first key, and some check its text. So every script has a key, all its
 * keys share a slot, and each `redis.call` spells out its command and a `KEYS[n]`, with no call inside another.
 */
export function command<Reply>(
  numberOfKeys: number,
  lua: string,
  replies: '' | 'Buffer' = '',
): Command<Reply> & { script: Script } {
  const script = new Script(lua)
  const name = `hotkeep${script.sha.slice(0, 16)}`
  const method = name + replies
  type Defined = Record<string, (keys: Key[], args: Argument[]) => Promise<Reply>>
  const run: Command<Reply> = (redis, keys, args) => {
    if (!(method in redis)) defineScript(redis, name, numberOfKeys, script.source)
    const reply = ((redis as unknown as Defined)[method] as Defined[string])(keys, args)
    if (!redis.isCluster) return reply
    catchAskingErrors(redis)
    // An autopipeline of ioredis 5 gives up on some redirects, which a command that is sent alone follows.
    return reply.catch((error) => {
      if (!isRedirect(error)) throw error
      const evalArgs = [script.source, numberOfKeys, ...keys, ...args]
      const { keyPrefix } = redis.options
      const alone = buildCommand(unwrap(redis), 'eval', evalArgs, replies === 'Buffer', { keyPrefix })
      return redis.sendCommand(alone as never) as Promise<Reply>
    })
  }
  return Object.assign(run, { script })
}
