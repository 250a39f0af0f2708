// Installs the packages as a user would, outside the checkout, and runs them against real servers.
import { execFile } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { readPage } from '../packages/snippets/dist/manual.js'
import { startPostgres, startRedis } from '../packages/testkit/dist/index.js'
import { publicPackages } from './pack.js'
import { ROOT } from './workspace.js'

const BIN = join(ROOT, 'node_modules/.bin')
const COMMAND_LIMIT_MS = 600_000
const JOB_LIMIT_MS = 90_000
const JOB_NEEDS = ['@types/node@20', 'keyv@5', 'job-pg@npm:pg@8', '@types/job-pg@npm:@types/pg@8']
const REQUIRED = ['package.json', 'README.md', 'LICENSE', 'dist/index.js', 'dist/index.d.ts']
const EXPECTED =
  /^(package\.json|README\.md|LICENSE|[\w.-]+\.schema\.json|bin\/[\w-]+\.js|dist\/dashboard\/[\w.-]+|dist\/[\w/-]+\.(js|d\.ts))$/

const manifest = (/** @type {string} */ dir) => JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))
const lowest = (/** @type {string} */ range) => /\d+(\.\d+)+/.exec(range)?.[0]
const sdk = manifest(join(ROOT, 'packages/core'))

/** The oldest and the newest that the SDK claims, from the `node` package on npm. */
const NODES = { oldest: `${lowest(sdk.engines.node)}.0`, newest: '24' }

/** Each way to install in docs/install.md, and the versions of ioredis to try besides the one that it gets. */
const ROUTES = [
  { name: 'tarballs', marker: 'run pack)', others: ['5', lowest(sdk.peerDependencies.ioredis)] },
  { name: 'git', marker: 'run pack:git)', others: [] },
]

/**
 * Resolves to a command's output. A failure's message holds all that it printed.
 * @param {string} cwd
 * @param {string[]} command
 * @param {import('node:child_process').ExecFileOptions} [options]
 */
async function exec(cwd, [program = '', ...args], options) {
  const settings = { cwd, timeout: COMMAND_LIMIT_MS, maxBuffer: 64 << 20, ...options }
  const { stdout } = await promisify(execFile)(program, args, settings).catch((error) => {
    throw new Error(`${error.message}${error.stdout ?? ''}`)
  })
  return String(stdout).trim()
}

/** @param {string} dir */
function newApp(dir) {
  mkdirSync(dir)
  writeFileSync(join(dir, 'package.json'), '{ "private": true }')
  return dir
}

/** @param {string} tarball */
async function lint(tarball) {
  const files = (await exec(ROOT, ['tar', '-tzf', tarball])).replace(/^package\//gm, '').split('\n')
  const faults = [
    ...REQUIRED.filter((file) => !files.includes(file)).map((file) => `lacks ${file}`),
    ...files.filter((file) => !EXPECTED.test(file)).map((file) => `has a stray ${file}`),
  ]
  if (faults.length > 0) throw new Error(`${tarball} ${faults.join(', ')}`)
  await exec(ROOT, [join(BIN, 'publint'), '--strict', tarball])
  // The packages are ES modules, which every supported Node can require; the job below proves that.
  await exec(ROOT, [join(BIN, 'attw'), tarball, '--ignore-rules', 'cjs-resolves-to-esm'])
}

/**
 * Compiles one program twice, so that it loads the packages with `import` and with `require`, and runs both.
 * @param {string} app
 * @param {string[]} nodes
 * @param {NodeJS.ProcessEnv} env
 */
async function runJobs(app, nodes, env) {
  const sources = ['job.mts', 'job.cts']
  for (const source of sources) cpSync(join(ROOT, 'scripts/consumer/job.ts'), join(app, source))
  await exec(app, [join(BIN, 'tsc'), '--strict', '--module', 'nodenext', '--types', 'node', ...sources])
  for (const node of nodes) {
    for (const job of ['job.mjs', 'job.cjs']) {
      console.log(`  ${job}: ${await exec(app, [node, job], { env, timeout: JOB_LIMIT_MS })}`)
    }
  }
}

/** It packs a fresh clone, so it tests the last commit. */
export async function testPackages() {
  const [redis, postgres] = await Promise.all([startRedis(), startPostgres()])
  const work = mkdtempSync(join(tmpdir(), 'hotkeep-packages-'))
  const clone = join(work, 'hotkeep')
  const env = { ...process.env, HOTKEEP: clone, JOB_REDIS: redis.url, JOB_POSTGRES: postgres.url }
  try {
    await exec(work, ['git', 'clone', '--quiet', ROOT, clone])
    const runtimes = newApp(join(work, 'runtimes'))
    const aliases = Object.entries(NODES).map(([alias, version]) => `${alias}@npm:node@${version}`)
    await exec(runtimes, ['npm', 'install', ...aliases])
    const nodes = Object.keys(NODES).map((alias) => join(runtimes, 'node_modules', alias, 'bin/node'))

    const { snippets } = readPage('docs/install.md')
    for (const { name, marker, others } of ROUTES) {
      console.log(`From ${name}`)
      const commands = snippets.find(({ code }) => code.includes(marker))?.code
      if (!commands) throw new Error(`docs/install.md has no commands to install from ${name}`)
      const app = newApp(join(work, name))
      await exec(app, ['sh', '-ec', commands], { env })
      await exec(app, ['npm', 'install', ...JOB_NEEDS])
      await runJobs(app, nodes, env)
      for (const version of others) {
        await exec(app, ['npm', 'install', `ioredis@${version}`])
        await runJobs(app, nodes, env)
      }
    }
    for (const { tarball } of publicPackages()) {
      await lint(join(clone, 'release', tarball))
      console.log(`${tarball}: contents, publint and attw passed`)
    }
    return 0
  } finally {
    await Promise.all([redis.stop(), postgres.stop()])
    rmSync(work, { recursive: true, force: true })
  }
}
