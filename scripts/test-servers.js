import { obtain, SUPPORTED_SERVERS } from '../packages/testkit/dist/index.js'
import { run } from './workspace.js'

/**
 * Runs the tests once on each supported server. A server that cannot be had counts as a failure.
 * @param {string[]} args For vitest.
 */
export async function testServers(args) {
  /** @type {Map<string, string>} */
  const outcomes = new Map()
  for (const source of SUPPORTED_SERVERS) {
    const server = await obtain(source).catch((error) => console.error(error.message))
    if (!server) {
      outcomes.set(source.title, 'NOT RUN: the server could not be obtained')
      continue
    }
    console.log(`\n${server.banner}`)
    const code = await run('vitest', ['run', ...args], { HOTKEEP_REDIS_SERVER: server.path })
    outcomes.set(`${source.title} (${server.version})`, code === 0 ? 'passed' : 'FAILED')
  }
  for (const [title, outcome] of outcomes) console.log(`${title.padEnd(20)} ${outcome}`)
  return [...outcomes.values()].every((outcome) => outcome === 'passed') ? 0 : 1
}
