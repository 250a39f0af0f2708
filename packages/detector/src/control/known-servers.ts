import { z } from 'zod'
import type { StateDir } from '../base/state-dir.js'
import { validate } from '../base/validate.js'

const MAX_SERVERS = 16
/** Redis counts its uptime in whole seconds. */
const UPTIME_ERROR_MS = 1500
/** How often the time of the last sighting is saved, and for how long a sighting counts as recent. */
const RECENT_MS = 60_000

const known = z.object({
  /** What the names of its state files start with. It is empty for the first server. */
  prefix: z.string().regex(/^(\w+-)?$/),
  runId: z.string(),
  setup: z.string(),
  seenAt: z.number(),
})
const file = z.object({ version: z.literal(1), servers: z.array(known) })

type Known = z.infer<typeof known>

interface Server {
  runId: string
  /** Its own port and config file, which a restart keeps. */
  setup: string
  startedAt: number
}

/** A server that was already running when another was last seen cannot be that one after a restart. */
export function mayBeRestartOf(server: Server, { setup, seenAt }: Omit<Known, 'prefix'>): boolean {
  return server.setup === setup && server.startedAt >= seenAt - UPTIME_ERROR_MS
}

/**
 * The Redis servers that have answered at one loopback address. A port-forward can lead to staging today and to
 * production tomorrow, and each must have a control state of its own. A restart changes the `run_id` too, but must
 * keep the state.
 */
export class KnownServers {
  readonly #dir: StateDir
  readonly #readInfo: () => Promise<string>
  /** The one that was seen last comes first. */
  #servers: Known[] = []
  #savedAt = 0

  /** `readInfo` gives the reply to `INFO server`, or '' where that is refused. */
  constructor(dir: StateDir, readInfo: () => Promise<string>) {
    this.#dir = dir
    this.#readInfo = readInfo
  }

  /** The prefix of the current server's files. */
  get prefix(): string {
    return this.#servers[0]?.prefix ?? ''
  }

  async load(): Promise<void> {
    const parse = (text: string) => validate(file, JSON.parse(text), 'INVALID_STATE').servers
    this.#servers = (await this.#dir.load(/^servers\.json$/, parse))[0] ?? []
  }

  /**
   * Finds out which server answers now. If it holds a control state, `sharesHistory` must be given, and says whether
   * the files with a prefix have that state's history.
   */
  async identify(sharesHistory: ((prefix: string) => Promise<boolean>) | undefined): Promise<void> {
    const seenAt = Date.now()
    const info = await this.#readInfo()
    const field = (name: string) => new RegExp(`^${name}:(.*)`, 'm').exec(info)?.[1] ?? ''
    const runId = /^\w*/.exec(field('run_id'))?.[0].slice(0, 40)
    if (!runId) return
    const setup = `${field('tcp_port')} ${field('config_file')}`
    const startedAt = Date.now() - Number(field('uptime_in_seconds')) * 1000
    const same =
      this.#servers.find((each) => each.runId === runId) ??
      (sharesHistory ? await this.#find(sharesHistory) : this.#restarted({ runId, setup, startedAt }))
    const prefix = same?.prefix ?? (this.#servers.length === 0 ? '' : `${runId}-`)
    if (runId !== this.#servers[0]?.runId) this.#savedAt = 0
    const others = this.#servers.filter((each) => each !== same)
    this.#servers = [{ prefix, runId, setup, seenAt }, ...others].slice(0, MAX_SERVERS)
  }

  /** Writes only if the server has changed, or the file has grown old. */
  async save(): Promise<void> {
    if (Date.now() - this.#savedAt < RECENT_MS) return
    await this.#dir.save('servers.json', { version: 1, servers: this.#servers })
    this.#savedAt = Date.now()
  }

  async #find(sharesHistory: (prefix: string) => Promise<boolean>): Promise<Known | undefined> {
    for (const each of this.#servers) if (await sharesHistory(each.prefix)) return each
    return undefined
  }

  /** Where it could be any of several, it is taken for none, unless one was seen just before it started. */
  #restarted(server: Server): Known | undefined {
    const [latest, ...others] = this.#servers.filter((each) => mayBeRestartOf(server, each))
    return latest && (others.length === 0 || server.startedAt - latest.seenAt < RECENT_MS)
      ? latest
      : undefined
  }
}
