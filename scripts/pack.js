import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build, pnpm, ROOT } from './workspace.js'

const RELEASE = join(ROOT, 'release')
const AUTHOR = ['-c', 'user.name=hotkeep', '-c', 'user.email=']

/** The packages that users install. */
export function publicPackages() {
  return readdirSync(join(ROOT, 'packages')).flatMap((name) => {
    const dir = join(ROOT, 'packages', name)
    const manifest = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))
    const tarball = `${manifest.name}-${manifest.version}.tgz`
    return manifest.private ? [] : [{ dir, name: String(manifest.name), tarball }]
  })
}

/** Writes each public package's tarball into release/. */
export async function pack() {
  // The compiler never deletes the output of a source file that has gone.
  for (const { dir } of publicPackages()) rmSync(join(dir, 'dist'), { recursive: true, force: true })
  rmSync(RELEASE, { recursive: true, force: true })
  await build()
  for (const { dir, tarball } of publicPackages()) {
    const hooks = `--config.pnpmfile=${join(ROOT, 'scripts/pack-hooks.cjs')}`
    pnpm(['pack', hooks, '--pack-destination', RELEASE], dir)
    console.log(`release/${tarball}`)
  }
  return 0
}

/**
 * Commits each tarball's files to the branch `packed/<name>`. A Git URL names a whole tree, so a package
 * in a workspace can be installed by one only from a tree of its own. HEAD and the index are not touched.
 */
export async function packBranches() {
  await pack()
  for (const { name, tarball } of publicPackages()) {
    const dir = mkdtempSync(join(tmpdir(), 'hotkeep-pack-'))
    const env = { ...process.env, GIT_INDEX_FILE: join(dir, 'index'), GIT_WORK_TREE: join(dir, 'package') }
    const git = (/** @type {string[]} */ ...args) =>
      execFileSync('git', args, { cwd: ROOT, env, encoding: 'utf8' }).trim()
    try {
      execFileSync('tar', ['-xzf', join(RELEASE, tarball), '-C', dir])
      git('add', '--all', '--force')
      const branch = `refs/heads/packed/${name}`
      // Lock files name commits, so earlier ones stay reachable: those made here, else those cloned.
      const [last] = git(
        'for-each-ref',
        '--format=%(objectname)',
        branch,
        `refs/remotes/*/packed/${name}`,
      ).split('\n')
      const message = `Pack ${name} from ${git('rev-parse', '--short', 'HEAD')}`
      const parent = last ? ['-p', last] : []
      git('update-ref', branch, git(...AUTHOR, 'commit-tree', ...parent, '-m', message, git('write-tree')))
      console.log(`branch packed/${name}`)
    } finally {
      rmSync(dir, { recursive: true })
    }
  }
  return 0
}
