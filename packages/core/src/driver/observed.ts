import { type Command, type IssuedCommand, onReply } from './command.js'
import type { Internals, Pipeline } from './internals.js'
import type { Outbox } from './outbox.js'

/**
 * Called once, when a command has been answered or has failed, and before its caller can know of that. `error` is
 * undefined for an answer, and `reply` is then raw. The answer is kept from the caller until a promise that is returned resolves.
 */
export type Ending = (error: unknown, reply?: unknown) => Promise<unknown> | undefined

/** Sees each command that goes to Redis through the wrapper, however it was issued. It must not throw. */
export interface CommandObserver {
  /** Whether the command changes nothing. Such a one is not shown to `before`, and its `Ending` hears of no failure. */
  isRead(command: IssuedCommand): boolean
  /**
   * Called before the command is sent, and for a pipeline before any of it is. The observer may send reads ahead of
   * it now, and at no later time. Undefined stands for commands that are not known yet. Returns whether the
   * command should wait for the outbox's next flush.
   */
  before(command: IssuedCommand | undefined): boolean
  /** Called once it has been sent or queued, so that Redis works meanwhile, and before the caller has control again. */
  after(command: IssuedCommand): Ending | undefined
  /** The app's own code has run on the plain client, and may have sent commands that were not shown here. */
  afterUnseen(): void
}

export type Send = (command: Command, stream?: unknown, node?: unknown) => unknown

const WATCHED = Symbol('watched')
/** Stands for the error of a command that was sent again out of sight, so that its reply is not known. */
const UNSEEN = new Error('the reply was not seen')

/** Shows a client's commands and pipelines to an observer, and changes nothing about them. */
export class Observed {
  readonly #client: Internals
  readonly #observer: CommandObserver
  readonly #outbox: Outbox

  constructor(client: Internals, observer: CommandObserver, outbox: Outbox) {
    this.#client = client
    this.#observer = observer
    this.#outbox = outbox
  }

  /** Sends one command with `send`, the client's `sendCommand`. It has a `stream` if somebody else's pipeline sends it. */
  send(send: Send, command: Command, stream?: unknown, node?: unknown): unknown {
    const observer = this.#observer
    const isRead = observer.isRead(command)
    // A pipeline's commands are queued one by one and written together, so nothing may come between them.
    if (stream !== undefined) {
      if (command.pipelineIndex === 0) observer.before(undefined)
    } else if (!isRead && observer.before(command)) this.#outbox.hold(command)
    else this.#outbox.prepare(command)

    let end: Ending | undefined
    let failure: unknown
    if (!isRead) {
      // This comes first: ioredis may refuse the command at once, and a Cluster puts its retries around it.
      const { reject } = command
      command.reject = (error) => {
        failure = error
        end?.(error)
        reject.call(command, error)
      }
    }
    const reply = send.call(this.#client, command, stream, node)
    end = this.#follow(command)
    if (failure !== undefined) void end?.(failure)
    return reply
  }

  /**
   * Observes a pipeline of the client's own, through its `exec`. A command in an autopipeline is observed as it
   * joins, since its caller goes on long before it is sent.
   */
  pipeline(pipeline: Pipeline & { [WATCHED]?: true }, isAuto: boolean): Pipeline {
    if (pipeline[WATCHED]) return pipeline
    pipeline[WATCHED] = true
    const { exec, sendCommand } = pipeline
    const ends: (Ending | undefined)[] = []
    let isSent = false
    // What has no reply by now has failed, or was answered out of sight, as a script is after NOSCRIPT.
    pipeline.promise.then(
      (results) => ends.forEach((end, at) => void end?.((results as unknown[][])[at]?.[0] ?? UNSEEN)),
      (error: unknown) => ends.forEach((end) => void end?.(error)),
    )
    if (isAuto) {
      pipeline.sendCommand = (command) => {
        if (isSent) return sendCommand.call(pipeline, command)
        if (!this.#observer.isRead(command)) this.#observer.before(command)
        ends[pipeline._queue.length] = this.#follow(command)
        return sendCommand.call(pipeline, command)
      }
    }
    pipeline.exec = (...args) => {
      // A Cluster calls `exec` again for each retry, and when it has connected.
      if (isSent || (this.#client.isCluster && this.#client.slots.length === 0)) {
        return exec.apply(pipeline, args)
      }
      this.#prepare(pipeline._queue)
      const result = exec.apply(pipeline, args)
      // The `exec` of a transaction within a pipeline only adds a command.
      isSent = result !== pipeline
      if (isSent && !isAuto) for (const command of pipeline._queue) ends.push(this.#follow(command))
      return result
    }
    return pipeline
  }

  /** Stands in for the client's map of open autopipelines. They stay its own, so both clients keep one order. */
  autoPipelines(): unknown {
    const pipelines = this.#client._autoPipelines
    return {
      has: (name: string) => pipelines.has(name),
      set: (name: string, pipeline: Pipeline) => pipelines.set(name, pipeline),
      delete: (name: string) => pipelines.delete(name),
      values: () => pipelines.values(),
      get: (name: string) => {
        const pipeline = pipelines.get(name)
        return pipeline && this.pipeline(pipeline, true)
      },
    }
  }

  #prepare(commands: Command[]): void {
    let holds = false
    for (const command of commands)
      if (!this.#observer.isRead(command) && this.#observer.before(command)) holds = true
    const [first] = commands
    if (first && holds) this.#outbox.hold(first)
    else if (first) this.#outbox.prepare(first)
  }

  #follow(command: Command): Ending | undefined {
    let ending = this.#observer.after(command)
    if (ending === undefined) return undefined
    // A command that timed out is settled again when its reply does come.
    const end: Ending = (error, reply) => {
      const once = ending
      ending = undefined
      return once?.(error, reply)
    }
    onReply(command, (reply) => end(undefined, reply))
    return end
  }
}
