import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeEach, expect, test, vi } from 'vitest'
import { obtainInto } from '../src/programs/obtain.js'
import { TempDir } from '../src/watchdog.js'

const source = {
  title: 'Example',
  folder: 'example',
  commands: ['example-server'],
  variable: 'HOTKEEP_EXAMPLE_SERVER',
  conda: 'example',
  apt: ['example'],
  brew: 'example',
}

let dir
let tools

/** Puts a shell script on a PATH that has nothing else, so that no real package manager is reached. */
function script(name, body) {
  const path = join(dir, 'bin', name)
  writeFileSync(path, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 })
  return path
}

beforeEach(() => {
  const temp = new TempDir()
  dir = temp.path
  tools = join(dir, 'tools')
  mkdirSync(join(dir, 'bin'))
  vi.stubEnv('PATH', join(dir, 'bin'))
  vi.spyOn(console, 'error').mockImplementation(() => {})
  return () => {
    vi.unstubAllEnvs()
    vi.restoreAllMocks()
    return temp.remove()
  }
})

test('the variable comes before PATH, and a wrong one is named', async () => {
  script('example-server', 'echo Example v=1.2.3')
  expect((await obtainInto(tools, source)).version).toBe('1.2.3')
  vi.stubEnv(source.variable, script('other', 'echo Example v=4.5'))
  expect((await obtainInto(tools, source)).version).toBe('4.5')
  vi.stubEnv(source.variable, join(dir, 'absent'))
  await expect(obtainInto(tools, source)).rejects.toThrow('HOTKEEP_EXAMPLE_SERVER is')
})

test('callers who ask together share one installation', async () => {
  const packaged = script('packaged', 'echo Example v=7.0')
  const root = join(tools, 'example')
  script(
    'micromamba',
    `echo run >> '${dir}/runs'; mkdir -p '${root}/bin'; cp '${packaged}' '${root}/bin/example-server'`,
  )
  const programs = await Promise.all([1, 2, 3].map(() => obtainInto(tools, source)))
  expect(programs.map(({ version }) => version)).toEqual(['7.0', '7.0', '7.0'])
  expect(readFileSync(join(dir, 'runs'), 'utf8')).toBe('run\n')
  expect(console.error).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('Getting Example'))
})

test('when nothing works, the error gives the cause and the command to run', async () => {
  script('micromamba', 'echo offline >&2; exit 1')
  await expect(obtainInto(tools, source)).rejects.toThrow(/offline.*Install it with: .*install example/s)
})
