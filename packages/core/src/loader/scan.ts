import type { RedisNode } from '../redis/connection.js'
import { RESERVED } from './keys.js'
import type { Parts } from './parts.js'

const SCAN_COUNT = 1000

/**
 * The names of the entries and claims that start with `prefix`, a page at a time, from every master.
 * A key that is there throughout comes up at least once. Throws if the masters or their slots change
 * meanwhile, as keys could then have moved behind the cursor.
 */
export async function* scanNames({ commands, prefix: own }: Parts, prefix: string): AsyncGenerator<string[]> {
  const { topology } = commands
  const nodes = await commands.nodes()
  const { layout } = topology
  const escaped = topology
    .physical(prefix)
    .toString('latin1')
    .replace(/[\\*?[\]]/g, '\\$&')
  const pattern = Buffer.from(`${escaped}*`, 'latin1')
  const checkLayout = (node: RedisNode) => {
    if (node.gone || topology.layout !== layout) throw new Error('the nodes changed during the scan')
  }
  for (const node of nodes) {
    let cursor = '0'
    do {
      checkLayout(node)
      const reply = await commands.send(node, 'scan', [cursor, 'MATCH', pattern, 'COUNT', SCAN_COUNT])
      const [next, keys] = reply as [Buffer, Buffer[]]
      cursor = next.toString()
      const names = keys.flatMap((key) => topology.idOf(key) ?? [])
      yield names.filter((name) => name.startsWith(prefix) && !name.startsWith(own + RESERVED))
    } while (cursor !== '0')
    checkLayout(node)
  }
}
