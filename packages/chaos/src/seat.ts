import { type ChildHandle, type FaultProxy, startProcess, startProxy } from '@hotkeep/testkit'
import { now } from './history/events.js'
import type { Log } from './history/journal.js'
import type { Stage } from './stages/stage.js'
import { type Plan, WORKERS } from './worker/plan.js'

type SeatPlan = Omit<Plan, 'process' | 'natMap' | 'target'>

/** One worker's place in a run: its process, and its own proxy to each server. */
export class Seat {
  readonly proxies: FaultProxy[]
  /** The number of the process that has the seat now. */
  process: number
  child: ChildHandle
  readonly #plan: Omit<Plan, 'process'>
  readonly #execArgv: string[]
  readonly #log: Log
  readonly #dismissed = new Set<ChildHandle>()
  #earlierReads = 0
  #reads = 0

  private constructor(plan: Omit<Plan, 'process'>, proxies: FaultProxy[], execArgv: string[], log: Log) {
    this.proxies = proxies
    this.process = plan.seat + 1
    this.#plan = plan
    this.#execArgv = execArgv
    this.#log = log
    this.child = this.#spawn()
  }

  static async start(
    plan: SeatPlan,
    { servers, target }: Stage,
    execArgv: string[],
    log: Log,
  ): Promise<Seat> {
    const natMap: Plan['natMap'] = {}
    const proxies: FaultProxy[] = []
    for (const { host, port } of servers) {
      const proxy = await startProxy(port)
      natMap[`${host}:${port}`] = { host: proxy.host, port: proxy.port }
      proxies.push(proxy)
    }
    return new Seat({ ...plan, target, natMap }, proxies, execArgv, log)
  }

  /** Reads that are in the history, as of the last `count()`. */
  get reads(): number {
    return this.#earlierReads + this.#reads
  }

  async count(): Promise<void> {
    this.#reads = await this.child.call<number>('flush')
  }

  async setWriting(on: boolean): Promise<void> {
    await this.child.call('setWriting', on)
  }

  /** Resolves once the process has read every key locally, or has been noted as unable to. */
  async untilServing(): Promise<void> {
    const keys = await this.child.call<string[]>('keysNotHeld')
    const what = `does not serve ${keys.join(', ')} locally, though no fault is left`
    if (keys.length > 0) this.#log({ type: 'casualty', process: this.process, at: now(), what })
  }

  async replace(): Promise<void> {
    await this.#dismiss()
    this.#earlierReads = this.reads
    this.#reads = 0
    this.process += WORKERS
    this.child = this.#spawn()
    await this.setWriting(true)
  }

  async stop(): Promise<void> {
    await this.#dismiss()
    await Promise.all(this.proxies.map((proxy) => proxy.stop()))
  }

  #dismiss(): Promise<void> {
    this.#dismissed.add(this.child)
    return this.child.kill()
  }

  #spawn(): ChildHandle {
    const { process } = this
    const args = [JSON.stringify({ ...this.#plan, process, seed: this.#plan.seed + process })]
    const child = startProcess(new URL('worker/main.js', import.meta.url), { args, execArgv: this.#execArgv })
    child.exited.then(({ code, signal }) => {
      const what = `crashed with ${signal ?? `code ${code}`}`
      if (!this.#dismissed.has(child)) this.#log({ type: 'casualty', process, at: now(), what })
    })
    return child
  }
}
