import { createHash } from 'node:crypto'

export type Argument = string | number | Buffer

/** Lua that sets `now` to Redis's clock in milliseconds, and `time` to its seconds and microseconds. */
export const NOW = `local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
`

/** A Lua script, named by its SHA-1 wherever the server already knows it. */
export class Script {
  readonly source: string
  readonly sha: string

  constructor(source: string) {
    this.source = source.replace(/^\s+/gm, '')
    this.sha = createHash('sha1').update(this.source).digest('hex')
  }
}
