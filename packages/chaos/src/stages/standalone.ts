import { sleep, startRedis } from '@hotkeep/testkit'
import { now } from '../history/events.js'
import type { Log } from '../history/journal.js'
import { commonFaults, faultMs, type Stage } from './stage.js'

export async function standalone(log: Log): Promise<Stage> {
  const server = await startRedis()
  return {
    target: { topology: 'standalone', server: { host: server.host, port: server.port } },
    servers: [server],
    stop: () => server.stop(),
    faults: {
      ...commonFaults(log, async () => [server]),
      async 'kill-master'(dice) {
        const start = now()
        await server.kill()
        log({ type: 'wipe', start, end: now(), certain: true })
        await sleep(faultMs(dice))
        await server.restart()
      },
    },
  }
}
