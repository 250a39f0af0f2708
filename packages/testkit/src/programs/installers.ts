import { mkdir, rm, symlink } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { ProgramSource } from './catalogue.js'
import { run } from './run.js'
import { childrenOf } from './search.js'

/** A package manager that can put a program under a folder of ours. */
export interface Installer {
  /** Its executable's names. */
  commands: string[]
  packagesOf(source: ProgramSource): string[]
  /** Fills `dir`, which does not exist yet. */
  install(manager: string, packages: string[], dir: string): Promise<void>
}

const conda: Installer = {
  commands: ['micromamba', 'mamba', 'conda'],
  packagesOf: (source) => (source.conda ? [source.conda] : []),
  async install(manager, packages, dir) {
    await run(manager, [
      'create',
      '-q',
      '-y',
      '-p',
      dir,
      '--override-channels',
      '-c',
      'conda-forge',
      ...packages,
    ])
  },
}

/**
 * Downloads the packages and the dependencies that the machine lacks, and unpacks them. With lists and a
 * cache of its own, apt needs no root, changes nothing in the system and starts no service.
 */
const apt: Installer = {
  commands: ['apt-get'],
  packagesOf: (source) => source.apt ?? [],
  async install(manager, packages, dir) {
    const state = join(dir, 'apt')
    const [lists, archives] = [join(state, 'lists'), join(state, 'archives')]
    for (const folder of [lists, archives]) await mkdir(join(folder, 'partial'), { recursive: true })
    const options = [
      `Dir::State::Lists=${lists}`,
      `Dir::Cache=${state}`,
      `Dir::Cache::Archives=${archives}`,
      'Debug::NoLocking=true',
      'Acquire::Retries=3',
    ].flatMap((option) => ['-o', option])
    // One unreachable source fails the update, though the others may well have the packages.
    const updateError = await run(manager, [...options, '-qq', 'update']).then(() => '', String)
    const download = ['install', '-y', '--download-only', '--reinstall', '--no-install-recommends']
    await run(manager, [...options, '-qq', ...download, ...packages]).catch((error) => {
      throw new Error(`${updateError}${error.message}`)
    })
    for (const file of childrenOf(archives)) {
      // The C library must be the one that belongs to the machine's loader.
      if (file.endsWith('.deb') && !basename(file).startsWith('libc6_'))
        await run('dpkg-deb', ['-x', file, dir])
    }
    await rm(state, { recursive: true })
  },
}

/** Homebrew installs only under its own prefix, so our folder is a link to the formula's. */
const brew: Installer = {
  commands: ['brew'],
  packagesOf: (source) => (source.brew ? [source.brew] : []),
  async install(manager, packages, dir) {
    await run(manager, ['install', '--quiet', ...packages])
    await symlink((await run(manager, ['--prefix', ...packages])).trim(), dir)
  },
}

export const INSTALLERS = [conda, apt, brew]
