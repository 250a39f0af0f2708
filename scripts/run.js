// The entry of every root script: `node scripts/run.js TASK [ARGS...]`. Each task does its own set-up,
// and only then imports what a fresh clone lacks.
import { pack } from './pack.js'
import { build, ROOT, run } from './workspace.js'

/** @typedef {(args: string[]) => Promise<number>} Task */

/**
 * A program of the workspace. It obtains the servers that it starts, so one that is given a URL needs none.
 * @param {string} entry
 * @returns {Task}
 */
const program = (entry) => async (args) => {
  await build()
  return run(process.execPath, [`${ROOT}${entry}`, ...args])
}

/**
 * Obtains the databases and other programs that the whole suite needs, unless `args` name some tests.
 * @param {string[]} args
 * @param {() => Promise<number>} runTests
 */
async function withTools(args, runTests) {
  if (args.some((arg) => !arg.startsWith('-'))) return runTests()
  const kit = await import('../packages/testkit/dist/index.js')
  const fromConda = [kit.MYSQL_9, kit.POSTGRES_18]
  const missing = fromConda.filter((source) => !kit.isObtainable(source))
  const sources = [kit.CHROMIUM, kit.MARIADB, kit.POSTGRES, kit.PROMTOOL, kit.TWEMPROXY, ...fromConda]
  // Without one of these only the tests that need it fail, so the others still run.
  await Promise.all(sources.map((source) => missing.includes(source) || kit.obtain(source).catch(report)))
  const code = await runTests()
  for (const { title, variable } of missing) {
    console.error(`NOT RUN: the tests on ${title}. Install micromamba, mamba or conda, or set ${variable}.`)
  }
  return code
}

/** @type {Record<string, Task>} */
const tasks = {
  async build(args) {
    await build(args)
    return 0
  },

  async check(args) {
    await build()
    return (await run('tsc', ['-p', 'scripts'])) || run('biome', ['check', '--error-on-warnings', ...args])
  },

  async test(args) {
    await build()
    // A download belongs here, outside any test's time limit.
    const kit = await import('../packages/testkit/dist/index.js')
    await kit.obtain(kit.REDIS)
    return withTools(args, () => run('vitest', ['run', ...args]))
  },

  async 'test:quick'(args) {
    await build()
    const kit = await import('../packages/testkit/dist/index.js')
    await kit.obtain(kit.REDIS)
    return run('vitest', ['run', '--config', 'vitest.quick.config.ts', ...args])
  },

  async 'test:packages'(args) {
    await build()
    const { testPackages } = await import('./test-packages.js')
    return testPackages(args)
  },

  async 'test:servers'(args) {
    await build()
    const { testServers } = await import('./test-servers.js')
    return withTools(args, () => testServers(args))
  },

  // npm runs this for a Git URL, when it has installed the root's dependencies and no others.
  async bundle() {
    await (await import('./bundle.js')).bundleSdk(`${ROOT}dist`)
    return 0
  },

  pack,
  demo: program('examples/demo/dist/main.js'),
  'example:adopt': program('examples/adopt/dist/main.js'),
  'example:cdc': program('examples/cdc/dist/main.js'),
  'example:fastify': program('examples/fastify/dist/main.js'),
  'example:nestjs': program('examples/nestjs/dist/main.js'),
  'example:flash-sale': program('examples/flash-sale/dist/main.js'),
  bench: program('packages/bench/dist/main.js'),
  'bench:chart': program('packages/bench/dist/chart/main.js'),
  chaos: program('packages/chaos/dist/main.js'),
}

/** @param {unknown} error */
function report(error) {
  console.error(error instanceof Error ? error.message : error)
  return 1
}

const [name = '', ...args] = process.argv.slice(2)
// npm drops the `--` before a script's arguments, and pnpm passes it on.
if (args[0] === '--') args.shift()
const task = tasks[name]
process.exitCode = task
  ? await task(args).catch(report)
  : report(`Usage: node scripts/run.js ${Object.keys(tasks).join('|')} [ARGS...]`)
