import type { Writable } from 'node:stream'
import { exists } from '@ioredis/commands'
import type { Client } from '../base/client.js'
import { WRAPPED } from '../base/client.js'
import type { Command } from '../redis/command.js'
import { type AutoPipeline, watchAutoPipelines } from './auto-pipelines.js'
import { type CommandKind, kindOf } from './command-kinds.js'
import { CommandMaker } from './command-maker.js'
import { hitMethods, type Method } from './hits.js'
import { MergedGets } from './merged-gets.js'
import { Outbox } from './outbox.js'
import { Tracker, type TrackerParts } from './tracker.js'

/** The parts of an ioredis client that are reached by name. */
type Internals = Record<string, Method> & { _autoPipelines: Map<string, AutoPipeline>; scriptsSet: object }

const FIXED_FIELDS = ['constructor', 'options', 'isCluster', 'scriptsSet', 'addedBuiltinSet']

/**
 * A client that is the caller's own in every way but one: hot reads come from copies.
 *
 * ioredis's methods run with the wrapper as `this`, so that every command, however it is issued, comes
 * to the wrapper's `sendCommand`. All state stays on the caller's client: reads and assignments that the
 * wrapper does not know fall through to it. The proxy for that is the last prototype, out of a hit's way.
 */
export function wrapClient<C extends Client>(client: C, parts: TrackerParts): C {
  const target = client as unknown as Internals
  const tracker = new Tracker(parts)
  const outbox = Outbox.of(client)
  const maker = new CommandMaker(client)
  const merged = new MergedGets({ ...parts, tracker, maker, outbox })
  const direct = (method: string, args: unknown[]) => (target[method] as Method).apply(client, args)
  const forward = (method: string, args: unknown[]) => (target[method] as Method).apply(wrapper, args)

  /** A read on an idle connection is most likely alone in its turn, and is better sent at once. */
  function busySocketOf(command: Command): Writable | undefined {
    const { topology } = parts
    const connection = topology.nodeAt(topology.isCluster ? (command.getSlot() ?? 0) : 0)?.callers
    return connection?.status === 'ready' && connection.commandQueue.length > 0
      ? connection.stream
      : undefined
  }

  /** Nothing can be sent once a pipeline has begun, so its first command has to stand for all the rest. */
  function protectMerges(command: Command, kind: CommandKind, isInPipeline: boolean): void {
    if (isInPipeline || kind.effect === 'flush' || kind.changesConnection) merged.protect()
    else if (kind.effect === 'write' || kind.effect === 'unknown')
      merged.protect(tracker.idsOf(kind, command.args))
  }

  const hits = Object.entries(hitMethods({ ...parts, tracker, maker, merged, outbox, forward }))
  const overrides = {
    [WRAPPED]: true,
    // ioredis reads these for every command or pipeline and never replaces them; a trip through the proxy is dear.
    ...Object.fromEntries(FIXED_FIELDS.map((name) => [name, target[name]])),
    ...Object.fromEntries(hits.filter(([name]) => name in client && !Object.hasOwn(target.scriptsSet, name))),
    sendCommand(command: Command, stream?: unknown, node?: unknown) {
      const kind = kindOf(command.name)
      const alone = stream === undefined
      outbox.sendDeferred()
      if (merged.isInFlight) protectMerges(command, kind, !alone)
      const sent = tracker.watch(command)
      const socket = alone && kind.effect === 'read' ? busySocketOf(command) : undefined
      const reply = outbox.send(command, socket, stream, node)
      // Redis works on the command meanwhile.
      if (sent) tracker.note(sent, kind, alone)
      return reply
    },
    // The connection's own handlers and handshake must belong to the caller's client.
    connect: (...args: unknown[]) => direct('connect', args),
    disconnect(...args: unknown[]) {
      outbox.flush()
      merged.protect()
      parts.state.closing()
      return direct('disconnect', args)
    },
    _autoPipelines: watchAutoPipelines(target._autoPipelines, tracker),
  }
  const fallThrough = new Proxy(client, {
    get(_, name) {
      const value = Reflect.get(client, name)
      if (typeof value !== 'function' || typeof name !== 'string' || !isCommandMethod(name)) return value
      // From its first use on, a command's method is found before the proxy.
      const method = function (this: unknown, ...args: unknown[]) {
        return (target[name] as Method).apply(this, args)
      }
      Object.defineProperty(overrides, name, { configurable: true, writable: true, value: method })
      return method
    },
    set: (_, name, value) => Reflect.set(client, name, value),
  })
  const wrapper: C = Object.create(Object.setPrototypeOf(overrides, fallThrough))
  return wrapper
}

/** A script that the app defines is not one: it may be defined again. */
function isCommandMethod(name: string): boolean {
  return name === 'pipeline' || exists(name.replace(/Buffer$/, ''))
}
