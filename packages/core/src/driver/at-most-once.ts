import { catchAskingErrors } from './asking.js'
import { type Client, unwrap } from './client.js'
import { buildCommand, makeCommand } from './command.js'
import { isReplyError } from './refusal.js'

const UNKNOWN_OUTCOME = `return redis.error_reply('ERR The connection closed before the reply, so the write may or may not have been made')`

/**
 * Runs a one-key script at most once, over the app's client, which follows redirects as usual. If ioredis resends
 * the command because its reply was lost, a script that only returns an error is written in its place.
 */
export function evalAtMostOnce(
  redis: Client,
  lua: string,
  key: string | Buffer,
  args: unknown[],
): Promise<unknown> {
  catchAskingErrors(redis)
  const command = buildCommand(unwrap(redis), 'eval', [lua, 1, key, ...args], false, {
    keyPrefix: redis.options.keyPrefix,
  })
  const { toWritable } = command
  let unanswered = 0
  command.toWritable = (socket) => {
    if (unanswered++ > 0) {
      const failure = makeCommand(unwrap(redis), 'eval', [UNKNOWN_OUTCOME, ...command.args.slice(1, 3)])
      return failure.toWritable(socket)
    }
    // An error reply such as a redirect shows that this attempt did not run, so a resend is safe. This wrapper sees
    // the error before a Cluster client does.
    const { reject } = command
    command.reject = (error) => {
      command.reject = reject
      if (unanswered === 1 && isReplyError(error)) unanswered = 0
      reject.call(command, error)
    }
    return toWritable.call(command, socket)
  }
  return redis.sendCommand(command as never) as Promise<unknown>
}
