import type { RedisServer } from './redis.js'

/** One line of CLUSTER NODES. */
export interface NodeView {
  id: string
  port: number
  /** The id of its master, if it is a replica. */
  masterId: string | undefined
  /** Its claim on the slots: the highest epoch wins. 0 for a replica. */
  epoch: number
  /** Inclusive ranges. */
  slots: [first: number, last: number][]
}

/** The cluster as `node` sees it, ordered by id, so that equal views serialise equally. */
export async function viewFrom(node: RedisServer): Promise<NodeView[]> {
  const lines = String(await node.command('cluster', 'nodes')).trim()
  return lines.split('\n').sort().map(parseLine)
}

function parseLine(line: string): NodeView {
  const [id = '', address = '', , master, , , epoch, , ...slots] = line.split(' ')
  const isMaster = master === '-'
  return {
    id,
    port: Number(/:(\d+)@/.exec(address)?.[1]),
    masterId: isMaster ? undefined : master,
    epoch: isMaster ? Number(epoch) : 0,
    slots: slots
      .filter((range) => !range.startsWith('['))
      .map((range) => {
        const [first, last = first] = range.split('-')
        return [Number(first), Number(last)]
      }),
  }
}

export function slotsIn(ranges: NodeView['slots']): number[] {
  return ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, i) => first + i))
}

export async function idOf(node: RedisServer): Promise<string> {
  return String(await node.command('cluster', 'myid'))
}
