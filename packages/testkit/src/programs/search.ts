import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** The folder's entries as paths, highest version first. */
export function childrenOf(dir: string): string[] {
  if (!existsSync(dir)) return []
  return readdirSync(dir)
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(dir, name))
}

export function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean)
}

/** Where Debian's packages put servers, off an ordinary user's PATH, when unpacked at `root`. */
export function serverFolders(root: string): string[] {
  const postgres = childrenOf(join(root, 'usr/lib/postgresql')).map((version) => join(version, 'bin'))
  return [join(root, 'usr/sbin'), ...postgres]
}

/** The first of `commands` that is in one of `folders`. */
export function findCommand(commands: string[], folders = pathFolders()): string | undefined {
  return commands.flatMap((command) => folders.map((folder) => resolve(folder, command))).find(isExecutable)
}
