import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { obtain, REDIS } from '@hotkeep/testkit'
import { setStage } from './stage.js'
import { tell } from './story.js'

const USAGE = `Usage: npm run demo -- [REDIS_URL] [--stay]

  REDIS_URL, --redis URL  a standalone Redis to use; by default the demo starts its own
  --stay                  keep the traffic and the dashboard running until Ctrl-C`

const LIMIT_MS = 25_000
const CLEAN_UP_STEP_MS = 1000

const cleanUp: (() => unknown)[] = []
const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])

async function demo(url: string | undefined): Promise<string | undefined> {
  const stage = await setStage(url, (step) => cleanUp.unshift(step))
  console.log(`Redis, a detector and ${stage.apps.length} app processes are running.`)
  await tell(stage)
  return stage.detector.url
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { redis: { type: 'string' }, stay: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
  })
  if (values.help) return console.log(USAGE)
  const url = values.redis ?? positionals[0]
  if (url === undefined) await obtain(REDIS)
  const dashboard = await Promise.race([
    demo(url),
    sleep(LIMIT_MS).then(() => Promise.reject(new Error(`it did not finish within ${LIMIT_MS / 1000} s`))),
    interrupted.then(() => Promise.reject(new Error('it was interrupted'))),
  ])
  if (!values.stay) return console.log('\nTo keep it running and open the dashboard: npm run demo -- --stay')
  console.log(`\nThe dashboard is at ${dashboard} (Ctrl-C ends the demo).`)
  await interrupted
}

await main().catch((error: Error) => {
  console.error(`\nThe demo failed: ${error.message}`)
  process.exitCode = 1
})
for (const step of cleanUp) await Promise.race([Promise.allSettled([step()]), sleep(CLEAN_UP_STEP_MS)])
process.exit()
