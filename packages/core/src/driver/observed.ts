import { type Command, type IssuedCommand, onFailure, onReply } from './command.js'
import type { CommandBatcher } from './command-batcher.js'
import type { Internals, Pipeline } from './internals.js'

/**
 * A hook that runs once when a command is answered or fails, before its caller can see the result. On success,
 * `error` is undefined and `reply` is the raw reply. If the hook returns a promise, the caller gets the reply only
 * after that resolves.
 */
export type SettleHook = (error: unknown, reply?: unknown) => Promise<unknown> | undefined

/** Sees each command that goes to Redis through the wrapper, however it was issued. It must not throw. */
export interface CommandObserver {
  /**
   * Whether the command changes nothing. A read is not passed to `before`, and its hook is not called if it fails.
   */
  isRead(command: IssuedCommand): boolean
  /**
   * Called before the command is sent, or before any command of its pipeline is. This is the observer's only chance
   * to send reads ahead of it. Undefined stands for commands that are not known yet. Returns true to keep the
   * command corked until the next flush.
   */
  before(command: IssuedCommand | undefined): boolean
  /**
   * Called after the command has been sent or queued, so that Redis works meanwhile, but before the call returns to
   * the app.
   */
  after(command: IssuedCommand): SettleHook | undefined
  /**
   * Called when an async method of the app's subclass has finished, since it may have sent commands that were not
   * observed.
   */
  afterUnseen(): void
}

export type Send = (command: Command, stream?: unknown, node?: unknown) => unknown

const WATCHED = Symbol('watched')
/** The error passed to a hook when ioredis has resent the command by another route, so that its reply is unknown. */
const UNSEEN = new Error('the reply was not seen')

/** Reports a client's commands and pipelines to a `CommandObserver`, without changing them. */
export class Observed {
  readonly #client: Internals
  readonly #observer: CommandObserver
  readonly #batcher: CommandBatcher

  constructor(client: Internals, observer: CommandObserver, batcher: CommandBatcher) {
    this.#client = client
    this.#observer = observer
    this.#batcher = batcher
  }

  /**
   * Sends one command through `send`, the client's `sendCommand`. `stream` is given when a pipeline that is not
   * observed sends it.
   */
  send(send: Send, command: Command, stream?: unknown, node?: unknown): unknown {
    const observer = this.#observer
    const isRead = observer.isRead(command)
    // A pipeline's commands are queued one by one and written together, so nothing may come between them.
    if (stream !== undefined) {
      if (command.pipelineIndex === 0) observer.before(undefined)
    } else if (!isRead && observer.before(command)) this.#batcher.hold(command)
    else this.#batcher.prepare(command)

    let end: SettleHook | undefined
    let failure: unknown
    if (!isRead) {
      onFailure(command, (error) => {
        failure = error
        end?.(error)
      })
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
    const ends: (SettleHook | undefined)[] = []
    let isSent = false
    // When the pipeline ends, any command whose hook has not run has failed, or was resent, as a script is after
    // NOSCRIPT.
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

  /**
   * A view of the client's open autopipelines that observes each one. The pipelines are shared, so commands from
   * the wrapped and the unwrapped client stay in order.
   */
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
    if (first && holds) this.#batcher.hold(first)
    else if (first) this.#batcher.prepare(first)
  }

  #follow(command: Command): SettleHook | undefined {
    let settleHook = this.#observer.after(command)
    if (settleHook === undefined) return undefined
    // The hook must run only once, but a command that has timed out is settled again if its reply does arrive.
    const end: SettleHook = (error, reply) => {
      const once = settleHook
      settleHook = undefined
      return once?.(error, reply)
    }
    onReply(command, (reply) => end(undefined, reply))
    return end
  }
}
