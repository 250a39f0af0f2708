import { randomInt } from 'node:crypto'
import { createServer } from 'node:net'

export const HOST = '127.0.0.1'

// Below the kernel's ephemeral range, so that no outgoing connection takes the port of a server that is
// down for a restart. A Cluster node's bus port, 10,000 higher, stays below that range too.
const FIRST_PORT = 10_000
const PORT_COUNT = 10_000
const START_ATTEMPTS = 10

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = createServer((socket) => socket.destroy())
    probe.once('error', (error) => (isPortTaken(error) ? resolve(false) : reject(error)))
    probe.listen(port, HOST, () => probe.close(() => resolve(true)))
  })
}

function isPortTaken(error: unknown): boolean {
  return /address already in use/i.test(String(error))
}

/** A loopback port that was free a moment ago. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = FIRST_PORT + randomInt(PORT_COUNT)
    if (await isFree(port)) return port
  }
}

/** Runs `start` with a free port, and again with another if some process took the port first. */
export async function onFreePort<T>(start: (port: number) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start(await freePort())
    } catch (error) {
      if (attempt === START_ATTEMPTS || !isPortTaken(error)) throw error
    }
  }
}
