import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'
import { RESULTS_VERSION, type Results } from '../harness/results.js'
import { userPath } from '../harness/user-path.js'
import { drawChart } from './draw.js'

const IN_DOCS = fileURLToPath(new URL('../../../../docs/images/performance.svg', import.meta.url))

const [input, output] = process.argv.slice(2)
try {
  if (!input) throw new Error('Usage: pnpm bench:chart RESULTS.json [CHART.svg]')
  const results: Results | null = JSON.parse(readFileSync(userPath(input), 'utf8'))
  if (results?.version !== RESULTS_VERSION) throw new Error(`${input} is not from \`pnpm bench --json\``)
  if (results.quick && !output)
    throw new Error('A quick run is not for the docs: name another file to draw it in')
  const chart = drawChart(results)
  const path = output ? userPath(output) : IN_DOCS
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, chart)
  console.log(path)
} catch (error) {
  console.error((error as Error).message)
  process.exitCode = 1
}
