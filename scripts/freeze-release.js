// Rebuilds packages/compat/release.json.br from the released commit: `node scripts/freeze-release.js`.
// This is the only part of the compatibility tests that needs git.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, relative } from 'node:path'
import { brotliCompressSync } from 'node:zlib'
import { build } from 'esbuild'
import { ROOT } from './workspace.js'

const COMMIT = 'b678d8e'

const work = mkdtempSync(join(tmpdir(), 'hotkeep-release-'))
try {
  const input = execFileSync('git', ['archive', COMMIT], { cwd: ROOT, maxBuffer: 64 << 20 })
  execFileSync('tar', ['-x', '-C', work], { input })
  const { outputFiles } = await build({
    absWorkingDir: work,
    entryPoints: {
      sdk: 'packages/core/src/index.ts',
      patterns: 'packages/core/src/patterns/index.ts',
      detector: 'packages/detector/src/index.ts',
      cdc: 'packages/cdc/src/index.ts',
    },
    alias: {
      hotkeep: './packages/core/src/index.ts',
      'hotkeep/protocol': './packages/core/src/protocol.ts',
    },
    // As for an installed release, other people's packages come from node_modules.
    packages: 'external',
    // The detector reads its version from the package.json two folders up.
    outdir: 'dist/bundle',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    write: false,
  })
  const { version } = JSON.parse(readFileSync(join(work, 'packages/core/package.json'), 'utf8'))
  const files = {
    'package.json': JSON.stringify({ type: 'module', version }),
    ...Object.fromEntries(outputFiles.map(({ path, text }) => [relative(work, path), text])),
  }
  writeFileSync(join(ROOT, 'packages/compat/release.json.br'), brotliCompressSync(JSON.stringify(files)))
} finally {
  rmSync(work, { recursive: true })
}
