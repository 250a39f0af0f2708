import { HotkeepError, messageOf } from '../base/errors.js'

/** Too many loads are running and waiting. The loader was not called, so it is safe to shed the request. */
export class OverloadError extends HotkeepError {
  override readonly name = 'OverloadError'

  constructor(running: number, queued: number) {
    super(
      'OVERLOADED',
      `Too many loads: ${running} are running and ${queued} are waiting (loads.maxConcurrent, loads.maxQueued)`,
    )
  }
}

/**
 * Redis did not confirm an invalidation, a `set` or an addition to a Bloom filter. Until it does, this
 * instance keeps trying and does not trust what Redis holds there; other instances may not know yet.
 */
export class UnconfirmedError extends HotkeepError {
  override readonly name = 'UnconfirmedError'

  /** Only the cause's message is kept: ioredis attaches a command's arguments, values included. */
  constructor(what: string, cause: unknown) {
    super('UNCONFIRMED', `Redis did not confirm ${what}: ${messageOf(cause)}`)
  }
}

/** For calls that have no answer without Redis. */
export function redisFailure(what: string, cause: unknown): HotkeepError {
  return new HotkeepError('REDIS_UNAVAILABLE', `Could not ${what}: ${messageOf(cause)}`)
}

export function closedError(): HotkeepError {
  return new HotkeepError('CLOSED', 'The cache is closed')
}
