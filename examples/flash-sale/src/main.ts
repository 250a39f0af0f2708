import { parseArgs } from 'node:util'
import { obtain, POSTGRES, REDIS, runShow } from '@hotkeep/testkit'
import { SALE_PRODUCT, STOCK } from './settings.js'
import { setStage } from './stage.js'
import { tell } from './story.js'

const [FEWEST, MOST] = [2 * STOCK, 50_000]
const LIMIT_S = 180
const USAGE = `Usage: npm run example:flash-sale -- [--visitors N] [--stay]

  --visitors N  the size of the crowd, from ${FEWEST} to ${MOST}; default 3000
  --stay        keep the shop and the dashboard running until Ctrl-C`

await runShow('The flash sale', async ({ defer, within, interrupted }) => {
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

  const stage = await within(LIMIT_S, setStage(defer))
  await within(LIMIT_S, tell(stage, visitors))
  console.log('\nEvery check passed.')
  if (!values.stay) return
  const page = `${stage.urls[0]}/products/${SALE_PRODUCT}`
  console.log(`The shop is at ${page} and the dashboard at ${stage.dashboard} (Ctrl-C ends both).`)
  await interrupted
})
