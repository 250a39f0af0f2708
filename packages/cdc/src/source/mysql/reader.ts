import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import ZongJi from '@vlasky/zongji'

const BLOB = 252
const GEOMETRY = 255

interface TableMap {
  columnTypes: number[]
  _readOptionalMetadata(parser: unknown, reader: { isMariaDb: boolean }): void
}

// MariaDB counts a spatial column among those that have a character set, and the library does not. It would
// decode each later column by its neighbour's set, and so spell wrong keys. The class is not exported.
const require = createRequire(import.meta.url)
const events = require(join(dirname(require.resolve('@vlasky/zongji')), 'lib/binlog_event.js'))
const { prototype } = events.TableMap as { prototype: TableMap }
const readMetadata = prototype._readOptionalMetadata
prototype._readOptionalMetadata = function (parser, reader) {
  const { columnTypes } = this
  if (reader.isMariaDb) this.columnTypes = columnTypes.map((type) => (type === GEOMETRY ? BLOB : type))
  try {
    readMetadata.call(this, parser, reader)
  } finally {
    this.columnTypes = columnTypes
  }
}

/** A binlog reader that gives dates and JSON as text. */
export function createReader(url: string): ZongJi {
  return new ZongJi({ uri: url, dateStrings: true, jsonStrings: true })
}
