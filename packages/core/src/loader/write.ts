import { HotkeepError } from '../base/errors.js'
import { newToken } from '../base/token.js'
import { NO_STAMPS } from '../codec/envelope.js'
import { stamp } from './contest.js'
import { UnconfirmedError } from './errors.js'
import type { Invalidator } from './invalidator.js'
import type { EntrySettings } from './options.js'
import type { Parts } from './parts.js'

export interface Write {
  key: string
  value: unknown
  versions: readonly string[]
  settings: EntrySettings
  confirm: boolean
}

/**
 * Writes an entry in two steps: seize its claim, then store under that claim. A single SET that timed
 * out could still arrive after a later invalidation; a late store finds its claim gone, and a late
 * seizure leaves no value. If the write fails, the old value is invalidated, since it is out of date.
 */
export async function writeEntry(parts: Parts, invalidator: Invalidator, write: Write): Promise<void> {
  const { claims, announcer, writes, codec } = parts
  const { key, value, versions, settings } = write
  parts.checkOpen()
  const name = parts.prefix + key
  const claim = { name, versions, stamps: NO_STAMPS, trouble: undefined as Error | undefined }
  const token = newToken()
  const store = async () => {
    let payload: Buffer | undefined
    try {
      payload = codec.encode(value)
      await Promise.all([
        announcer.announceWith([name], claims.seize(token, name)),
        stamp(parts, [claim], write),
      ])
      if (claim.trouble) throw claim.trouble
      await claims.store(token, [{ claim, payload, isNull: value === null || value === undefined }], settings)
      invalidator.recent.add(name, token)
    } catch (error) {
      invalidator.distrust(name)
      throw payload ? new UnconfirmedError('a set, so the entry will be invalidated', error) : error
    }
  }
  parts.hotness.write(key)
  await parts.finishing(writes.during([name], store))
  if (write.confirm) await parts.coherence.confirm([name])
}

/**
 * Runs a write to the database, then invalidates: also if the write throws, as it may have committed.
 * A failed invalidation is an event, not a rejection, so that no caller repeats a committed write.
 */
export async function invalidatingAfter<Result>(
  parts: Parts,
  write: () => Result | PromiseLike<Result>,
  invalidate: () => Promise<unknown>,
): Promise<Result> {
  const invalidateOrTell = () =>
    invalidate().catch((error: unknown) => {
      parts.events.emit(
        'error',
        error instanceof HotkeepError ? error : new UnconfirmedError('an invalidation', error),
      )
    })
  return parts.closeAfter(async () => {
    try {
      return await write()
    } finally {
      await invalidateOrTell()
    }
  })
}
