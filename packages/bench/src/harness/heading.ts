import { readFileSync } from 'node:fs'
import { availableParallelism, cpus, totalmem, type } from 'node:os'

function manifest(folder: string): { version: string; dependencies: Record<string, string> } {
  return JSON.parse(readFileSync(new URL(`../../${folder}/package.json`, import.meta.url), 'utf8'))
}

function librariesIn(folder: string): string {
  return Object.entries(manifest(folder).dependencies)
    .filter(([, range]) => !range.startsWith('workspace:'))
    .map(([name]) => `${name} ${manifest(`${folder}/node_modules/${name}`).version}`)
    .join(', ')
}

/** The hardware and every version that the figures depend on. */
export function formatHeading(serverBanner: string): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`
  return [
    `${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}, ${type()} ${process.arch}`,
    `Node ${process.versions.node}, ${serverBanner.replace(/ sha=.*/, '')} on loopback`,
    `${librariesIn('.')}; apart from these: ${librariesIn('bentocache')}`,
    'Each figure is the median of the rounds, with the lowest and the highest in brackets.',
  ].join('\n')
}
