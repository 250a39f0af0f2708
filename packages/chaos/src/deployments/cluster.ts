import { sleep, startCluster } from '@hotkeep/testkit'
import type { Log } from '../history/files.js'

import { commonFaults, type Deployment, faultMs, inDoubt, rejoin, untilReplicating } from './deployment.js'

const KEYS_PER_RESHARD = 8

/** `busyKeys` gives the keys whose slots are worth moving now. */
export async function cluster(log: Log, busyKeys: () => string[]): Promise<Deployment> {
  const group = await startCluster({ replicas: 1 })
  return {
    target: { topology: 'cluster', seeds: group.seeds },
    servers: group.nodes,
    stop: () => group.stop(),
    faults: {
      ...commonFaults(log, async () => group.masters),
      /** Neither this nor resharding loses a write, so every write counts throughout. */
      async failover(random) {
        const master = random.pick(group.masters)
        await group.failover(master)
        await untilReplicating(master)
        // Redis 6.2 keeps the old master paused for 10 s, in which it acknowledges no write. PUBLISH waits that out.
        await master.command('publish', 'chaos', '')
      },
      async reshard(random) {
        const slots = random
          .shuffle(busyKeys())
          .slice(0, KEYS_PER_RESHARD)
          .map((key) => group.slotOf(key))
        await group.moveSlot(slots, random.pick(group.masters), { pauseMs: random.between(0, 500) })
      },
      async 'kill-master'(random) {
        const master = random.pick(group.masters)
        await inDoubt(log, master, group.replicaOf(master), () => master.kill())
        await sleep(faultMs(random))
        await group.failover(master)
        await sleep(faultMs(random))
        await rejoin(log, master)
        await group.refresh()
      },
    },
  }
}
