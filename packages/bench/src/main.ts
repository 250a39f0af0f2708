import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { parseArgs } from 'node:util'
import { obtain, REDIS } from '@hotkeep/testkit'
import { formatHeading } from './harness/heading.js'
import { ResultsFile } from './harness/results.js'
import { runSuite } from './harness/run-suite.js'
import type { Suite } from './harness/suite.js'

const USAGE = `Usage: pnpm bench [suite...] [options]

  --json FILE  also write the results to FILE
  --list       name the suites
  --only TEXT  run just the comparisons and measures whose name contains TEXT
  --quick      use tiny sizes, to show that the suites work
  --help       show this

A wrong value or an error makes the exit code 1. A missed target does not.`

// The sources are listed because dist/ keeps the output of files that have been deleted.
const SUITES = readdirSync(new URL('../src/suites', import.meta.url))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => basename(file, '.ts'))

async function load(name: string): Promise<Suite> {
  return (await import(`./suites/${name}.js`)).default
}

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        json: { type: 'string' },
        list: { type: 'boolean' },
        only: { type: 'string', default: '' },
        quick: { type: 'boolean', default: false },
        help: { type: 'boolean' },
      },
    })
    const unknown = positionals.find((name) => !SUITES.includes(name))
    if (unknown) throw new Error(`There is no suite "${unknown}". The suites are: ${SUITES.join(', ')}`)
    return { ...values, names: positionals.length > 0 ? positionals : SUITES }
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`)
    process.exit(2)
  }
}

const { names, list, help, json, ...options } = readArguments()
if (help) {
  console.log(USAGE)
} else if (list) {
  for (const name of names) console.log(`${name.padEnd(12)} ${(await load(name)).description}`)
} else {
  const heading = formatHeading((await obtain(REDIS)).banner)
  const file = json === undefined ? undefined : new ResultsFile(json, heading, options.quick)
  console.log(heading)
  if (options.quick) console.log('This is a quick run: its figures and verdicts mean nothing.')
  for (const name of names) {
    console.log(`\n# ${name}\n`)
    try {
      await runSuite(await load(name), options, (result) => file?.add(name, result))
    } catch (error) {
      console.error(`The suite "${name}" failed:`, error)
      file?.add(name, { kind: 'failure', name: String(error) })
      process.exitCode = 1
    }
  }
}
