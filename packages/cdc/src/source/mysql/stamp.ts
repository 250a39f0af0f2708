import { type Feed, type Mark, QUERY_TIMEOUT_MS, type Stream } from '../source.js'

/**
 * Gives a mark its file's stamp, which only the binlog's first event tells. A checkpoint without one
 * would be taken for a place in whatever file has that name after a reset.
 */
export async function stamped(open: (feed: Feed) => Stream, mark: Mark, signal: AbortSignal): Promise<Mark> {
  const limit = AbortSignal.any([signal, AbortSignal.timeout(QUERY_TIMEOUT_MS)])
  limit.throwIfAborted()
  let stream: Stream | undefined
  let onAbort = () => {}
  try {
    return await new Promise<Mark>((resolve, fail) => {
      onAbort = () => fail(limit.reason)
      limit.addEventListener('abort', onAbort)
      const advance = ({ stamp }: Mark) => stamp !== undefined && resolve({ ...mark, stamp })
      stream = open({ advance, fail, change() {}, retire() {}, committedAt() {}, heard() {} })
    })
  } finally {
    limit.removeEventListener('abort', onAbort)
    await stream?.close()
  }
}
