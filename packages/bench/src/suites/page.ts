import type { Suite } from '../harness/suite.js'
import { PAGES, PAGES_AT_ONCE } from '../page/app.js'
import { counts } from '../page/counts/table.js'
import { race } from '../page/race.js'
import type { Setting } from '../page/stand.js'
import { DELAY_MS } from '../service/stand.js'

const SETTINGS = (Object.keys(PAGES) as Setting['page'][]).flatMap((page) =>
  (['standalone', 'Cluster'] as const).flatMap((topology) =>
    [0, DELAY_MS].map((delayMs): Setting => ({ page, topology, delayMs })),
  ),
)

const nameOf = ({ page, topology, delayMs }: Setting) =>
  `${page}, ${topology}, ${delayMs === 0 ? 'loopback' : `${delayMs} ms`}`

export default {
  description: 'whole pages, and counts of what reaches Redis, beside ioredis, node-redis and valkey-glide',
  async run(bench) {
    const wanted = SETTINGS.filter((setting) => bench.wants(nameOf(setting)))
    for (const page of new Set(wanted.map(({ page }) => page))) {
      console.log(`${page}: ${PAGES[page].description}. ${PAGES_AT_ONCE} pages run at once.\n`)
      for (const setting of wanted.filter((one) => one.page === page)) {
        await bench.scope(() => race(bench, nameOf(setting), setting))
      }
    }
    await counts(bench)
  },
} satisfies Suite
