import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build } from 'esbuild'
import { onTestFinished } from 'vitest'

/** A path for a bundle, in a folder that ends with the test. */
export async function bundlePath() {
  const dir = await mkdtemp(join(tmpdir(), 'hotkeep-'))
  onTestFinished(() => rm(dir, { recursive: true, force: true }))
  return join(dir, 'bundle.cjs')
}

/** Bundles a script for Node with esbuild, and gives the bundle's path. */
export async function bundle(entry, options) {
  const outfile = await bundlePath()
  await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: 'node',
    logLevel: 'error',
    ...options,
  })
  return outfile
}
