import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { connect } from 'node:net'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { Daemon } from './daemon.js'
import { freePort, HOST, onFreePort } from './ports.js'
import { TWEMPROXY } from './programs/catalogue.js'
import { obtain } from './programs/obtain.js'
import { until } from './until.js'
import { TempDir } from './watchdog.js'

const STATS_INTERVAL_MS = 20

/** A throwaway twemproxy on loopback. It closes a connection that sends a command it lacks, such as INFO. */
export interface Twemproxy {
  readonly host: string
  readonly port: number
  /** How many connections it has accepted, open or closed. Its statistics trail by some 40 ms. */
  accepted(): Promise<number>
  /** Ends the proxy and removes its files. The servers behind it go on. */
  stop(): Promise<void>
}

type Stats = { pool: Record<'client_connections' | 'client_eof' | 'client_err', number> }

/** Starts a twemproxy that shards keys over the servers on these loopback ports. */
export async function startTwemproxy(serverPorts: number[]): Promise<Twemproxy> {
  const dir = new TempDir()
  try {
    return await onFreePort(async (port) => {
      const statsPort = await freePort()
      const daemon = await launch(dir.path, port, statsPort, serverPorts)
      return {
        host: HOST,
        port,
        async accepted() {
          const { pool } = (await json(connect(statsPort, HOST))) as Stats
          return pool.client_connections + pool.client_eof + pool.client_err
        },
        async stop() {
          await daemon.kill()
          await dir.remove()
        },
      }
    })
  } catch (error) {
    await dir.remove()
    throw error
  }
}

async function launch(dir: string, port: number, statsPort: number, serverPorts: number[]): Promise<Daemon> {
  const { path, env } = await obtain(TWEMPROXY)
  const file = join(dir, 'nutcracker.yml')
  const servers = serverPorts.map((serverPort) => `    - ${HOST}:${serverPort}:1`)
  const settings = [
    `  listen: ${HOST}:${port}`,
    '  redis: true',
    '  hash_tag: "{}"',
    '  servers:',
    ...servers,
  ]
  await writeFile(file, `pool:\n${settings.join('\n')}\n`)
  // Debian's build defaults to files under /var and /run, and to statistics on every interface. No name means stderr.
  const files = ['-c', file, '-p', join(dir, 'nutcracker.pid'), '-o', '']
  const stats = ['-a', HOST, '-s', `${statsPort}`, '-i', `${STATS_INTERVAL_MS}`]
  const daemon = await Daemon.start(path, [...files, ...stats], { env, ready: /started on pid/ })
  try {
    // It logs its start before it listens, and nothing afterwards.
    await until(() => !daemon.responsive || isListening(port), { message: 'twemproxy to listen' })
    if (!daemon.responsive) throw new Error(`${path} did not start:\n${daemon.log}`)
    return daemon
  } catch (error) {
    await daemon.kill()
    throw error
  }
}

async function isListening(port: number): Promise<boolean> {
  const probe = connect(port, HOST)
  await once(probe, 'connect')
  probe.destroy()
  return true
}
