import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'esbuild'

const DETECTOR = fileURLToPath(new URL('../packages/detector', import.meta.url))
const BUNDLED = ['preact', 'uplot']

/** Bundles the dashboard into the detector's dist/, so that its package carries it. */
export async function buildDashboard() {
  const outdir = join(DETECTOR, 'dist/dashboard')
  await build({
    absWorkingDir: join(DETECTOR, 'dashboard'),
    entryPoints: ['src/main.tsx', 'src/main.css'],
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
  })
  cpSync(join(DETECTOR, 'dashboard/public'), outdir, { recursive: true })
  const licenseOf = (/** @type {string} */ name) =>
    `${name}\n\n${readFileSync(join(DETECTOR, 'node_modules', name, 'LICENSE'), 'utf8')}`
  writeFileSync(join(outdir, 'LICENSES.txt'), BUNDLED.map(licenseOf).join('\n'))
}
