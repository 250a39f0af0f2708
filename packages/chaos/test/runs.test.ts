import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url))
const TIMEOUT = { timeout: 300_000 }

async function chaos(args) {
  const child = spawn(process.execPath, [MAIN, ...args.split(' ')])
  onTestFinished(() => void child.kill())
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ])
  for (const [folder] of stdout.matchAll(/(?<=history: ).+/g)) rmSync(folder, { recursive: true })
  return { code, output: stdout + stderr }
}

test.each(['standalone', 'sentinel', 'cluster'])(
  'a short run on %s breaks no promise',
  TIMEOUT,
  async (topology) => {
    const { code, output } = await chaos(`--topology ${topology} --mode mixed --seconds 4 --seed 1`)
    expect(output).toContain('No promise was broken.')
    expect(code).toBe(0)
  },
)

test('a build with heartbeats off is caught', TIMEOUT, async () => {
  const broken = '--without heartbeats --faults silence-receiver --topology standalone --mode tracking'
  // A stalled machine can sleep through the few faults of a short run, so a longer one follows.
  let run
  for (const seconds of [4, 15, 60]) {
    run = await chaos(`${broken} --seconds ${seconds} --seed 1`)
    if (run.output.includes('BROKEN P3')) break
  }
  expect(run.output).toContain('BROKEN P3')
  expect(run.code).toBe(1)
})

test.each([
  ['--topology ring', '--topology takes standalone, sentinel, cluster; not "ring"'],
  ['--reads many', '--reads takes a whole number, not "many"'],
  ['--reads 1 --seconds 1', 'Give --reads or --seconds, not both'],
])('%s is refused', async (args, message) => {
  const { code, output } = await chaos(args)
  expect(output).toContain(message)
  expect(code).toBe(2)
})
