import { sleep, startCluster } from '@hotkeep/testkit'
import type { Log } from '../history/journal.js'
import { CLIENT_KEYS, ROWS } from '../worker/plan.js'
import { commonFaults, faultMs, inDoubt, rejoin, type Stage, untilReplicating } from './stage.js'

const KEYS_PER_RESHARD = 8

export async function cluster(log: Log): Promise<Stage> {
  const group = await startCluster({ replicas: 1 })
  const slots = [...CLIENT_KEYS, ...ROWS.map((row) => `hk:chaos:${row}`)].map((key) => group.slotOf(key))
  return {
    target: { topology: 'cluster', seeds: group.seeds },
    servers: group.nodes,
    stop: () => group.stop(),
    faults: {
      ...commonFaults(log, async () => group.masters),
      /** Neither this nor resharding loses a write, so every write counts throughout. */
      async failover(dice) {
        const master = dice.pick(group.masters)
        await group.failover(master)
        await untilReplicating(master)
      },
      async reshard(dice) {
        await group.moveSlot(dice.shuffle(slots).slice(0, KEYS_PER_RESHARD), dice.pick(group.masters))
      },
      async 'kill-master'(dice) {
        const master = dice.pick(group.masters)
        await inDoubt(log, master, group.replicaOf(master), () => master.kill())
        await sleep(faultMs(dice))
        await group.failover(master)
        await sleep(faultMs(dice))
        await rejoin(log, master)
        await group.refresh()
      },
    },
  }
}
