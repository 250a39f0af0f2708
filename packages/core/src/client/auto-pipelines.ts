import type { Command } from '../redis/command.js'
import type { Tracker } from './tracker.js'

const WATCHED = Symbol('watched')

export interface AutoPipeline {
  promise: Promise<unknown>
  sendCommand(command: Command): unknown
  [WATCHED]?: true
}

/**
 * Stands in for the client's map of open autopipelines. A command joins one of these long before it is
 * sent, and a write must be pending from that moment. The pipelines stay the client's own, so that
 * commands on the plain and the wrapped client keep one order.
 */
export function watchAutoPipelines(pipelines: Map<string, AutoPipeline>, tracker: Tracker): unknown {
  function watch(pipeline: AutoPipeline): void {
    const { sendCommand } = pipeline
    const commands: Command[] = []
    pipeline[WATCHED] = true
    pipeline.sendCommand = (command) => {
      tracker.track(command, true)
      commands.push(command)
      return sendCommand.call(pipeline, command)
    }
    // A Cluster can refuse a whole pipeline, and then never settles its commands.
    pipeline.promise.catch((error: Error) => {
      for (const command of commands) command.reject(error)
    })
  }

  return {
    has: (name: string) => pipelines.has(name),
    set: (name: string, pipeline: AutoPipeline) => pipelines.set(name, pipeline),
    delete: (name: string) => pipelines.delete(name),
    values: () => pipelines.values(),
    get(name: string) {
      const pipeline = pipelines.get(name)
      if (pipeline && !pipeline[WATCHED]) watch(pipeline)
      return pipeline
    },
  }
}
