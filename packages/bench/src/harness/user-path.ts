import { resolve } from 'node:path'

/** A path as the user meant it: npm and pnpm run a script in the root, and say where they were called. */
export function userPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '', path)
}
