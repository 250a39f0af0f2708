import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { obtain, REDIS, startPostgres } from '@hotkeep/testkit'
import { parseArguments, USAGE } from './arguments.js'
import type { Verdict } from './checker/check.js'
import { formatTotal, formatVerdict, hasPassed } from './report.js'
import { runScenario } from './scenario.js'

async function run(
  { topologies, modes, keep, ...shared }: ReturnType<typeof parseArguments>,
  databaseUrl: string,
): Promise<number> {
  const sabotage = shared.without ? `, without ${shared.without}` : ''
  console.log(`Seed ${shared.seed}, ${(await obtain(REDIS)).banner}${sabotage}`)
  const verdicts: Verdict[] = []
  for (const topology of topologies) {
    for (const mode of modes) {
      console.log(`\n${topology}, ${mode}`)
      const folder = mkdtempSync(join(tmpdir(), `hotkeep-chaos-${topology}-${mode}-`))
      const verdict = await runScenario({ ...shared, topology, mode, folder, databaseUrl })
      verdicts.push(verdict)
      console.log(formatVerdict(verdict))
      if (keep || !hasPassed(verdict)) console.log(`  history: ${folder}`)
      else rmSync(folder, { recursive: true })
    }
  }
  console.log(`\n${formatTotal(verdicts)}`)
  return verdicts.every(hasPassed) ? 0 : 1
}

async function withDatabase(use: (url: string) => Promise<number>): Promise<number> {
  const database = await startPostgres()
  return use(database.url).finally(() => database.stop())
}

function readArguments() {
  try {
    return parseArguments(process.argv.slice(2))
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`)
    process.exit(2)
  }
}

const options = readArguments()
if (options.help) console.log(USAGE)
else {
  process.exitCode = await withDatabase((url) => run(options, url)).catch((error: unknown) => {
    console.error('The run could not be finished:', error)
    return 2
  })
}
