import { lstatSync, mkdirSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { ProgramSource } from './catalogue.js'

const TOOLS = fileURLToPath(new URL('../../../../.tools', import.meta.url))
const OTHERS_MAY_ENTER = 0o001
const OTHERS_MAY_WRITE = 0o022

export const IS_ROOT = process.getuid?.() === 0

function isOpenToOthers(dir: string): boolean {
  return (
    (statSync(dir).mode & OTHERS_MAY_ENTER) !== 0 && (dir === dirname(dir) || isOpenToOthers(dirname(dir)))
  )
}

/**
 * Where a program is installed: `.tools/` in the clone. One that root must run as another user cannot live
 * in a clone that is closed to that user, as root's home is, and goes to the temporary folder instead.
 */
export function toolsFolder(source: ProgramSource): string {
  if (!IS_ROOT || !source.refusesRoot || isOpenToOthers(dirname(TOOLS))) return TOOLS
  const outside = join(tmpdir(), 'hotkeep-tools')
  mkdirSync(outside, { recursive: true, mode: 0o755 })
  const { uid, mode } = lstatSync(outside)
  if (uid !== 0 || mode & OTHERS_MAY_WRITE) throw new Error(`${outside} is not root's alone. Delete it.`)
  return outside
}
