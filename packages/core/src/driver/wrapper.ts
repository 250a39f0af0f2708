import { isPromise } from 'node:util/types'
import { type Client, isClient, WRAPPED } from './client.js'
import type { Command } from './command.js'
import type { CommandBatcher } from './command-batcher.js'
import { isKnown } from './command-table.js'
import { type Internals, libraryOf, type Method, type Pipeline } from './internals.js'
import { type CommandObserver, Observed, type Send } from './observed.js'
import { type ReadHandler, type SplitOptions, splitPipelineClass } from './split-pipeline.js'
import type { Topology } from './topology.js'
import { type DuplicateObserver, watchDuplicate } from './watched-duplicate.js'

/** The handlers that the wrapper tries for each read before it calls ioredis. */
export interface Reader {
  /** The handlers, by the name of the client's method. */
  readonly handlers: Record<string, ReadHandler>
  /** The handler for a GET with one string key, which needs no array of arguments. */
  get(key: string): Promise<unknown> | undefined
  hits: SplitOptions['hits']
  /** Whether any read could be answered locally. While none can, `pipeline()` returns ioredis's own pipelines. */
  readonly isInUse: boolean
}

export interface WrapperParts {
  topology: Topology
  batcher: CommandBatcher
  observer: CommandObserver
  duplicateObserver: DuplicateObserver

  reader: Reader
  /** The app is about to disconnect the client. */
  onDisconnect(): void
}

/**
 * ioredis reads these fields for every command and never replaces them, so they are copied to avoid the slow Proxy.
 */
const FIXED_FIELDS = ['constructor', 'options', 'isCluster', 'isPipeline', 'scriptsSet', 'addedBuiltinSet']

/**
 * Returns a client that behaves as the given one, except that reads are offered to `reader` first. Nothing is set
 * on the given client, and all state stays there. The wrapper defines the read methods itself, and reaches
 * everything else through a Proxy at the end of its prototype chain, so a hit never touches the Proxy. After
 * `release`, every call goes straight to the client.
 *
 * ioredis's methods for single commands run with a stand-in `this`, whose `sendCommand` is observed. All other code
 * runs with the real client as `this`, because it may depend on that identity through a private field or a WeakMap.
 */
export function wrapClient<C extends Client>(given: C, parts: WrapperParts): { wrapper: C; release(): void } {
  const { topology, batcher, observer, reader } = parts
  const client = given as unknown as Internals & Record<string, Method>
  const library = libraryOf(client)
  const observed = new Observed(client, observer, batcher)
  const autoPipelines = observed.autoPipelines()
  let isReleased = false

  /** Calls one of the client's methods, with the `this` that lets its commands be observed. */
  function run(name: string, args: unknown[], method = client[name] as Method): unknown {
    if (isReleased) return adopt(method.apply(client, args))
    const isLibrarys = method === library[name]
    if (isLibrarys ? isCommand(name) : isDefined(name)) return method.apply(sender, args)
    return adopt(isLibrarys ? method.apply(client, args) : runAppsOwn(method, args))
  }

  /**
   * Replaces the plain client in a method's result by the wrapper, and observes a pipeline before the app gets it.
   */
  function adopt(result: unknown): unknown {
    if (result === client) return wrapper
    const isPipeline = !isReleased && (result as { isPipeline?: unknown } | undefined)?.isPipeline === true
    return isPipeline ? observed.pipeline(result as Pipeline, false) : result
  }

  /**
   * Runs a method that the app has defined, in a subclass or on its client. Commands that it sends synchronously
   * are observed, by shadowing two of the client's properties during the call. Those that it sends after an `await`
   * cannot be.
   */
  function runAppsOwn(method: Method, args: unknown[]): unknown {
    const send = client.sendCommand as Send
    let seen: unknown
    const sendCommand: Send = (command, stream, node) => {
      seen = observed.send(send, command, stream, node)
      return seen
    }
    const result = shadowing(client, { _autoPipelines: autoPipelines, sendCommand }, () =>
      method.apply(client, args),
    )
    const afterUnseen = () => observer.afterUnseen()
    if (result !== seen && isPromise(result)) result.then(afterUnseen, afterUnseen)
    return result
  }

  function isDefined(name: string): boolean {
    const command = name.replace(/Buffer$/, '')
    return Object.hasOwn(client.scriptsSet, command) || client.addedBuiltinSet.has(command)
  }

  const openPipeline = () => adopt(library.pipeline?.call(client)) as Pipeline
  const overrides: Record<PropertyKey, unknown> = {
    [WRAPPED]: client,
    ...Object.fromEntries(FIXED_FIELDS.map((name) => [name, client[name]])),
    sendCommand(command: Command, stream?: unknown, node?: unknown) {
      const send = client.sendCommand as Send
      return isReleased
        ? send.call(client, command, stream, node)
        : observed.send(send, command, stream, node)
    },
    pipeline(commands?: unknown) {
      if (!reader.isInUse || client.pipeline !== library.pipeline) return run('pipeline', [commands])
      const pipeline = new SplitPipeline()
      return Array.isArray(commands) ? pipeline.addBatch(commands) : pipeline
    },
    multi(commands?: unknown, options?: unknown) {
      const { pipeline } = Object(options ?? commands) as { pipeline?: unknown }
      const isBare = pipeline === false && client.multi === library.multi && !isReleased
      return isBare ? library.multi?.call(sender, commands, options) : run('multi', [commands, options])
    },
    duplicate(...args: unknown[]) {
      const duplicate = run('duplicate', args)
      const isWatched = !isReleased && isClient(duplicate) && duplicate !== wrapper
      return isWatched ? watchDuplicate(duplicate as Internals, parts.duplicateObserver) : duplicate
    },
    ...Object.fromEntries(['disconnect', 'end', 'quit'].filter((name) => name in client).map(closing)),
  }

  function closing(name: string): [string, Method] {
    const close = (...args: unknown[]) => {
      if (!isReleased) parts.onDisconnect()
      return run(name, args)
    }
    return [name, close]
  }

  for (const [name, handler] of Object.entries(reader.handlers)) {
    if (!(name in client)) continue
    overrides[name] = (...args: unknown[]) =>
      (client[name] === library[name] && handler(args)) || run(name, args)
  }
  const anyGet = overrides.get as Method
  overrides.get = (...args: unknown[]) => {
    const key = args[0]
    if (args.length !== 1 || typeof key !== 'string' || client.get !== library.get) return anyGet(...args)
    return reader.get(key) ?? run('get', [key])
  }

  const methods = new WeakMap<object, unknown>()
  const fallThrough = new Proxy(client, {
    get(_, name) {
      const value = Reflect.get(client, name)
      if (typeof value !== 'function' || typeof name !== 'string' || name in Object.prototype) return value
      if (name in library && isCommand(name)) {
        // The method is cached on the wrapper at its first use, so that later calls skip the Proxy.
        const method = (...args: unknown[]) => run(name, args)
        return Object.defineProperty(overrides, name, { configurable: true, writable: true, value: method })[
          name
        ]
      }
      const apply = (method: Method, self: unknown, args: unknown[]) =>
        self === wrapper || self === sender ? run(name, args, method) : method.apply(self, args)
      if (!methods.has(value)) methods.set(value, new Proxy(value, { apply }))
      return methods.get(value)
    },
    set: (_, name, value) => Reflect.set(client, name, value),
  })
  const wrapper: C = Object.create(Object.setPrototypeOf(overrides, fallThrough))
  /**
   * The stand-in `this` for ioredis's command methods. They call `pipeline` only to open an autopipeline, which
   * must be a real one.
   */
  const sender: object = Object.create(wrapper, {
    pipeline: { value: () => client.pipeline() },
    _autoPipelines: { value: autoPipelines },
  })
  const SplitPipeline = splitPipelineClass({
    client,
    wrapper,
    handlers: reader.handlers,
    hits: reader.hits,
    isRead: (command) => observer.isRead(command),
    nodeOf: (target) =>
      'key' in target ? topology.nodeOfKey(target.key) : topology.nodeAt(target.command.getSlot() ?? -1),
    open: openPipeline,
  })
  const release = () => {
    isReleased = true
  }
  return { wrapper, release }
}

const commands = new Map<string, boolean>()

/** Whether a method of ioredis's with this name does nothing but build one command and send it. */
function isCommand(name: string): boolean {
  let handler = commands.get(name)
  if (handler === undefined) {
    const command = name.replace(/Buffer$/, '')
    handler = ['call', 'send_command'].includes(command) || (isKnown(command) && !SPECIAL.includes(name))
    commands.set(name, handler)
  }
  return handler
}

/** These methods are named like commands, but open a pipeline or a connection, or close one. */
const SPECIAL = ['multi', 'monitor', 'quit']

/** Runs `work` while `target` has these properties as its own. */
function shadowing<Result>(target: object, values: Record<string, unknown>, work: () => Result): Result {
  const before = Object.keys(values).map(
    (name) => [name, Object.getOwnPropertyDescriptor(target, name)] as const,
  )
  Object.assign(target, values)
  try {
    return work()
  } finally {
    for (const [name, descriptor] of before) {
      if (descriptor) Object.defineProperty(target, name, descriptor)
      else Reflect.deleteProperty(target, name)
    }
  }
}
