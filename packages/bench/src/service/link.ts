import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { cpuMs } from '../harness/usage.js'

/**
 * A TCP relay that holds each chunk on its way to Redis for at least `delayMs`, and passes replies straight
 * back. Node's timers count whole milliseconds, so a hold can be up to one longer; `usage` gives the truth.
 * Unlike the testkit's proxy it does not read what it carries, since its CPU time is taken from the service's.
 */
export async function link({ port, delayMs }: { port: number; delayMs: number }) {
  const queue: { to: Socket; chunk: Buffer; arrived: number }[] = []
  const totals = { chunks: 0, heldMs: 0 }
  let isTimerSet = false

  function release(): void {
    const now = performance.now()
    for (let next = queue[0]; next && now - next.arrived >= delayMs; next = queue[0]) {
      queue.shift()
      next.to.write(next.chunk)
      totals.chunks++
      totals.heldMs += now - next.arrived
    }
    if (queue.length === 0 || isTimerSet) return
    isTimerSet = true
    setTimeout(() => {
      isTimerSet = false
      release()
    }, 1)
  }

  const server = createServer({ noDelay: true }, (client) => {
    const redis = connect({ host: '127.0.0.1', port, noDelay: true })
    client.on('data', (chunk) => {
      queue.push({ to: redis, chunk, arrived: performance.now() })
      release()
    })
    redis.on('data', (chunk) => {
      client.write(chunk)
      release()
    })
    client.on('error', () => {}).on('close', () => redis.destroy())
    redis.on('error', () => {}).on('close', () => client.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    port: () => (server.address() as AddressInfo).port,
    usage: () => ({ ...totals, cpuMs: cpuMs() }),
  }
}

/** A link to each of several servers. They share a process, so that a Cluster's take no more cores than one server's. */
export async function links({ ports, delayMs }: { ports: number[]; delayMs: number }) {
  const all = await Promise.all(ports.map((port) => link({ port, delayMs })))
  return { ports: () => all.map((one) => one.port()) }
}
