import { execFileSync } from 'node:child_process'

export interface RedisProgram {
  path: string
  /** For example `7.0.15`. */
  version: string
}

let found: RedisProgram | undefined

/** The server program that the testkit runs. */
export async function redisProgram(): Promise<RedisProgram> {
  const path = process.env.HOTKEEP_REDIS_SERVER || 'redis-server'
  found ??= { path, version: /v=(\S+)/.exec(execFileSync(path, ['--version']).toString())?.[1] ?? '' }
  return found
}
