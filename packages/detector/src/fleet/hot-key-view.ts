import slotOfKey from 'cluster-key-slot'
import { keyBytes, MIN_READS_PER_WRITE, plainRule } from 'hotkeep/protocol'
import type { Cluster } from 'ioredis'
import type { Replica } from '../replica.js'
import type { HotKeyView } from '../views.js'
import { type Listing, trendOf } from './board.js'

/** The reads per second that a rule would let copies answer. */
export function unruledReads({
  obstacle,
  reads,
  readAs,
}: Pick<HotKeyView, 'obstacle' | 'reads' | 'readAs'>): number {
  return obstacle === 'no rule' ? reads * (readAs?.client ?? 0) : 0
}

/** Describes listings of one app. */
export function hotKeyViewer(replica: Replica, app: string): (listing: Listing) => HotKeyView {
  const { control, instances, topology } = replica
  const steering = control.of(app)

  return ({ scope, row, history, since, peakReads }) => {
    const { key, reads, writes, bytes, readAs } = row
    const { rule, origin } = scope.thresholds.of(key)
    const pinned = steering.isPinned(key)
    const readers = row.readers.map((reader) => ({
      ...reader,
      instance: instances.get(reader.instance),
      id: reader.instance,
    }))
    const observing =
      steering.state.mode === 'observe' ||
      (readers.length > 0 && readers.every(({ instance }) => instance?.mode === 'observe'))
    const obstacles = [
      ['local: false', rule?.local === false],
      ['banned', steering.bans.has(key)],
      ['record only', readAs?.client === 0 && readAs.entry === 0],
      ['no rule', rule === undefined && readAs !== null && readAs.client > 0],
      ['write-hot', reads < writes * MIN_READS_PER_WRITE],
      ['observing', observing],
      ['unknown', readAs === null],
    ] as const
    const slot = topology.isCluster
      ? slotOfKey(Buffer.concat([Buffer.from(scope.prefix, 'hex'), keyBytes(key)]))
      : undefined
    return {
      app,
      db: scope.db,
      keyPrefix: scope.keyPrefix,
      key,
      reads,
      writes,
      bytes,
      cause: row.state === 'hot' ? 'reads' : pinned ? 'pin' : 'writes',
      trend: trendOf(history),
      history: [...history],
      since,
      peakReads,
      readers: readers.map(({ id, instance, reads }) => ({
        instance: id,
        host: instance?.about.host,
        reads,
      })),
      rule: rule && origin ? { ...plainRule(rule), origin } : null,
      pinned,
      readAs,
      obstacle: obstacles.find(([, applies]) => applies)?.[0] ?? null,
      cluster: slot === undefined ? null : { slot, node: (topology.caller as Cluster).slots[slot]?.[0] },
    }
  }
}
