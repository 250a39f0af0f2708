import { execFile } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { ROOT, readManual } from '../src/manual.js'

export const PACKAGE = join(ROOT, 'packages/snippets')
export const pages = readManual()
export const snippets = pages.flatMap((page) => page.snippets)

export const snippetsIn = (...languages) => snippets.filter(({ language }) => languages.includes(language))

/** An app's folder, with these files and this package's dependencies. It is removed after the test. */
export function appWith(files, { onTestFinished }) {
  const dir = mkdtempSync(join(tmpdir(), 'hotkeep-snippet-'))
  onTestFinished(() => rmSync(dir, { recursive: true }))
  symlinkSync(join(PACKAGE, 'node_modules'), join(dir, 'node_modules'))
  for (const [name, text] of Object.entries({ 'package.json': '{ "type": "module" }', ...files })) {
    mkdirSync(dirname(join(dir, name)), { recursive: true })
    writeFileSync(join(dir, name), text)
  }
  return dir
}

/** Resolves to a program's exit code and all that it printed. */
export function run(program, args, options) {
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
    )
  })
}
