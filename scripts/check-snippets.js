import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { codeBlocks } from './code-blocks.js'
import { ROOT } from './workspace.js'

const PROJECT = join(ROOT, 'packages/snippets')
const OUT = join(PROJECT, 'dist')
const SILENCER = /@ts-(ignore|nocheck|expect-error)/

/** @param {string} dir @param {RegExp} pattern */
const filesIn = (dir, pattern) =>
  readdirSync(join(ROOT, dir))
    .filter((name) => pattern.test(name))
    .map((name) => join(dir, name))

/** Type-checks each TypeScript block of the manual, as a module of its own, against the built packages. */
export function checkSnippets() {
  const pages = [
    ...filesIn('.', /^README.*\.md$/),
    ...filesIn('docs', /\.md$/),
    ...filesIn('packages', /./).flatMap((dir) => filesIn(dir, /^README\.md$/)),
  ]
  rmSync(OUT, { recursive: true, force: true })
  let count = 0
  for (const page of pages) {
    for (const { code, line } of codeBlocks(join(ROOT, page), ['ts', 'typescript'])) {
      if (SILENCER.test(code)) throw new Error(`${page}:${line}: a snippet may not silence the type checker`)
      const file = join(OUT, `${page}.${line}.ts`)
      mkdirSync(dirname(file), { recursive: true })
      // The padding gives each line the number that it has on its page.
      writeFileSync(file, '\n'.repeat(line) + code)
      count++
    }
  }
  const tsc = join(ROOT, 'node_modules/.bin/tsc')
  const { status, stdout, error } = spawnSync(tsc, ['--pretty', 'false'], { cwd: PROJECT, encoding: 'utf8' })
  if (error) throw error
  process.stdout.write(stdout.replace(/^dist\/(.+)\.\d+\.ts\((\d+),\d+\)/gm, '$1:$2'))
  if (status === 0) console.log(`Checked ${count} snippets.`)
  else console.log('Names that snippets use without declaring them are in packages/snippets/names.ts.')
  return status ?? 1
}
