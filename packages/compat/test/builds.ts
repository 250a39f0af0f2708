import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { brotliDecompressSync } from 'node:zlib'
import { afterAll } from 'vitest'

const PACKAGE = fileURLToPath(new URL('..', import.meta.url))

// Inside node_modules, the release finds its dependencies and is loaded by Node with no transform.
const folder = mkdtempSync(join(PACKAGE, 'node_modules/.release-'))
afterAll(() => rmSync(folder, { recursive: true }))

const files = JSON.parse(brotliDecompressSync(readFileSync(join(PACKAGE, 'release.json.br'))).toString())
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(join(folder, name)), { recursive: true })
  writeFileSync(join(folder, name), text)
}

const released = (entry) => () => import(join(folder, `dist/bundle/${entry}.js`))

export const OLD = {
  sdk: released('sdk'),
  patterns: released('patterns'),
  detector: released('detector'),
  cdc: released('cdc'),
}

export const NEW = {
  sdk: () => import('hotkeep'),
  patterns: () => import('hotkeep/patterns'),
  detector: () => import('hotkeep-detector'),
  cdc: () => import('hotkeep-cdc'),
}

/** `from` is the build that stores or sends, and `to` the one that must understand it. */
export const DIRECTIONS = [
  { title: 'old to new', from: OLD, to: NEW },
  { title: 'new to old', from: NEW, to: OLD },
]
