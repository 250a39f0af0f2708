import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { obtain, POSTGRES, REDIS } from '@hotkeep/testkit'
import { SALE_PRODUCT, STOCK } from './settings.js'
import { setStage } from './stage.js'
import { tell } from './story.js'

const [FEWEST, MOST] = [2 * STOCK, 50_000]
const LIMIT_S = 180
const USAGE = `Usage: npm run example:flash-sale -- [--visitors N] [--stay]

  --visitors N  the size of the crowd, from ${FEWEST} to ${MOST}; default 3000
  --stay        keep the shop and the dashboard running until Ctrl-C`

const cleanUps: (() => unknown)[] = []

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      visitors: { type: 'string', default: '3000' },
      stay: { type: 'boolean' },
      help: { type: 'boolean' },
    },
  })
  if (values.help) return console.log(USAGE)
  const visitors = Number(values.visitors)
  if (!Number.isInteger(visitors) || visitors < FEWEST || visitors > MOST) {
    throw new Error(`--visitors must be a whole number from ${FEWEST} to ${MOST}`)
  }
  // A download is outside the time limit.
  for (const server of [REDIS, POSTGRES]) await obtain(server)

  const interrupted = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  const fail = (message: string) => () => Promise.reject(new Error(message))
  const { urls, dashboard } = await Promise.race([
    setStage((cleanUp) => cleanUps.unshift(cleanUp)).then((stage) => tell(stage, visitors).then(() => stage)),
    sleep(LIMIT_S * 1000).then(fail(`it did not finish within ${LIMIT_S} s`)),
    interrupted.then(fail('it was interrupted')),
  ])
  console.log('\nEvery check passed.')
  if (!values.stay) return
  console.log(
    `The shop is at ${urls[0]}/products/${SALE_PRODUCT} and the dashboard at ${dashboard} (Ctrl-C ends both).`,
  )
  await interrupted
}

try {
  await main()
} catch (error) {
  console.error(`The flash sale failed: ${(error as Error).message}`)
  process.exitCode = 1
}
for (const cleanUp of cleanUps) await Promise.allSettled([cleanUp()])
process.exit()
