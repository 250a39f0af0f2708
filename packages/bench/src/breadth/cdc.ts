import { type CdcConfig, startCdc } from 'hotkeep-cdc'
import { DATABASE_NAMES, type DatabaseName, startDatabase } from '../cdc/databases.js'
import type { Bench } from '../harness/suite.js'
import { flat, giving, listOf, TTL } from './call.js'
import { cdcCommand } from './command.js'
import type { Group } from './group.js'

const ROWS = 10_000

/** One table serves every size. Gives the database's URL. */
export async function startSourceDatabase(bench: Bench, name: DatabaseName): Promise<string> {
  const database = await startDatabase(bench, name)
  await database.query(`INSERT INTO products VALUES ${listOf(ROWS, (id) => `(${id}, 'a product', 1)`)}`)
  return database.server.url
}

export const cdc: Group = {
  input: 'cached rows, for hotkeep-cdc',
  sizes: [1, 100, 1000, ROWS],
  settings: [...DATABASE_NAMES],
  async setUp(fixture, count) {
    const cache = await fixture.open()
    const keys = listOf(count, (id) => `product:${id}`)
    await cache.warm(keys, (missing) => new Map(missing.map((key) => [key, { price: 1 }])), TTL)
    const config: CdcConfig = {
      redis: fixture.target.url,
      app: 'default',
      source: String(fixture.source),
      tables: { products: { keys: ['product:{id}'] } },
    }
    const flags = ['--config', fixture.file('cdc.json', [JSON.stringify(config)])]
    let url: string | undefined
    const route = (path: string, wanted: string) => ({
      ...flat(giving(true, async () => (await (await fetch(`${url}${path}`)).text()).includes(wanted))),
      // Not at the set-up, since a first start retires the entries that `reconcile` is to find.
      async beforeRound() {
        if (url) return
        const follower = await startCdc(config, { port: 0 })
        fixture.defer(() => follower.close())
        url = follower.url
      },
    })
    return {
      'hotkeep-cdc check': flat(cdcCommand(['check', ...flags], 'the database is ready')),
      'hotkeep-cdc reconcile, at its top rate': cdcCommand(
        ['reconcile', '--rate', '1000000', ...flags],
        `"checked":${count},"differences":0,`,
      ),
      'hotkeep-cdc: a first start, and stop': cdcCommand(flags, 'hotkeep-cdc is ready', true),
      'GET /health': route('/health', 'ok'),
      'GET /ready': route('/ready', '"ready":true'),
      'GET /metrics': route('/metrics', 'hotkeep_cdc_leader 1'),
    }
  },
}
