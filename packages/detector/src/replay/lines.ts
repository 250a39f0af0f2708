import { pipeline, Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { messageOf } from 'hotkeep/protocol'
import { traceError } from './trace.js'

/** The rest of a longer line is dropped unread: MONITOR prints values of up to 512 MB. */
export const MAX_LINE_LENGTH = 8 << 20
const GZIP_MAGIC = Buffer.of(0x1f, 0x8b)

/** Reads ahead until `isEnough`. Returns what it read, and the whole sequence from its start. */
export async function peek<T>(
  source: AsyncIterable<T>,
  isEnough: (head: T[]) => boolean,
): Promise<[head: T[], all: AsyncIterable<T>]> {
  const iterator = source[Symbol.asyncIterator]()
  const head: T[] = []
  for (let step = await iterator.next(); !step.done; step = await iterator.next()) {
    head.push(step.value)
    if (isEnough(head)) break
  }
  async function* all() {
    try {
      yield* head
      yield* { [Symbol.asyncIterator]: () => iterator }
    } finally {
      await iterator.return?.()
    }
  }
  return [head, all()]
}

/** The lines of UTF-8 text, gzipped or not, in batches. If `stop` ends the source, the last whole line is the end. */
export async function* linesOf(source: AsyncIterable<Buffer>, stop?: AbortSignal): AsyncGenerator<string[]> {
  const decoder = new TextDecoder('utf-8', { fatal: true })
  let rest = ''
  let endedInReturn = false
  try {
    for await (const chunk of await unzipped(source)) {
      const text = decoder.decode(chunk, { stream: true })
      const lines = (endedInReturn ? text.replace(/^\n/, '') : text).split(/\r\n?|\n/)
      endedInReturn = text.endsWith('\r')
      lines[0] = rest.length < MAX_LINE_LENGTH ? rest + lines[0] : rest
      rest = lines.pop() as string
      if (lines.length > 0) yield lines
    }
    rest += decoder.decode()
  } catch (error) {
    if (stop?.aborted) return
    throw traceError(causeOf(error))
  }
  if (rest !== '') yield [rest]
}

async function unzipped(source: AsyncIterable<Buffer>): Promise<AsyncIterable<Buffer>> {
  const [head, all] = await peek(source, (chunks) => Buffer.concat(chunks).length >= GZIP_MAGIC.length)
  if (!Buffer.concat(head, GZIP_MAGIC.length).equals(GZIP_MAGIC)) return all
  // A failure on either side reaches whoever reads the result.
  return pipeline(Readable.from(all, { highWaterMark: 1 }), createGunzip(), () => {})
}

function causeOf(error: unknown): string {
  const { code = '' } = error as NodeJS.ErrnoException
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'This is not UTF-8 text; save it as UTF-8'
  return code.startsWith('Z_')
    ? `The gzip data is damaged or cut short (${messageOf(error)})`
    : messageOf(error)
}
