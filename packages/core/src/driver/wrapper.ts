import { isPromise } from 'node:util/types'
import { type Client, WRAPPED } from './client.js'
import type { Command } from './command.js'
import { isKnown } from './command-table.js'
import { type Internals, libraryOf, type Method, type Pipeline } from './internals.js'
import { type CommandObserver, Observed, type Send } from './observed.js'
import type { Outbox } from './outbox.js'
import { type Answer, type SplitOptions, splitPipelineClass } from './split-pipeline.js'
import type { Topology } from './topology.js'

/** What the wrapper offers each read to, before ioredis. */
export interface Reader {
  /** By the name of the client's method. */
  readonly answers: Record<string, Answer>
  /** `answers.get` for one key that is a string, with no array to build. */
  get(key: string): Promise<unknown> | undefined
  hits: SplitOptions['hits']
  /** Whether any read could be answered at all. While none could, pipelines are ioredis's own. */
  readonly isInUse: boolean
}

export interface WrapperParts {
  topology: Topology
  outbox: Outbox
  observer: CommandObserver
  reader: Reader
  /** The app is about to disconnect the client. */
  onDisconnect(): void
}

/** ioredis reads these for every command and never replaces them; a trip through the proxy is dear. */
const FIXED_FIELDS = ['constructor', 'options', 'isCluster', 'isPipeline', 'scriptsSet', 'addedBuiltinSet']

/**
 * A client that is the caller's own in every way but one: reads are offered to `reader` first. Nothing is set on the
 * caller's client, and all state stays there: what the wrapper does not know falls through a proxy, which is its last
 * prototype and so out of a hit's way. After `release`, everything goes straight to the client.
 *
 * Only ioredis's methods for single commands run with another `this`, so that their commands come here to be sent.
 * Any other code may rely on the client's identity, through a private field or a WeakMap, and runs on the client.
 */
export function wrapClient<C extends Client>(given: C, parts: WrapperParts): { wrapper: C; release(): void } {
  const { topology, outbox, observer, reader } = parts
  const client = given as unknown as Internals & Record<string, Method>
  const library = libraryOf(client)
  const observed = new Observed(client, observer, outbox)
  const autoPipelines = observed.autoPipelines()
  let isReleased = false

  /** Runs the method that the client has under this name. */
  function run(name: string, args: unknown[], method = client[name] as Method): unknown {
    if (isReleased) return adopt(method.apply(client, args))
    const isLibrarys = method === library[name]
    if (isLibrarys ? isCommand(name) : isDefined(name)) return method.apply(sender, args)
    return adopt(isLibrarys ? method.apply(client, args) : runAppsOwn(method, args))
  }

  /** Keeps the plain client, and pipelines that nobody observes, out of the caller's hands. */
  function adopt(result: unknown): unknown {
    if (result === client) return wrapper
    const isPipeline = !isReleased && (result as { isPipeline?: unknown } | undefined)?.isPipeline === true
    return isPipeline ? observed.pipeline(result as Pipeline, false) : result
  }

  /**
   * A method of a subclass, or one that the app has set on its client. What it sends before it returns is observed,
   * through two properties that are gone again by then. What it sends after an `await` cannot be.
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
    ...Object.fromEntries(['disconnect', 'end', 'quit'].filter((name) => name in client).map(closing)),
  }

  function closing(name: string): [string, Method] {
    const close = (...args: unknown[]) => {
      if (!isReleased) parts.onDisconnect()
      return run(name, args)
    }
    return [name, close]
  }

  for (const [name, answer] of Object.entries(reader.answers)) {
    if (!(name in client)) continue
    overrides[name] = (...args: unknown[]) =>
      (client[name] === library[name] && answer(args)) || run(name, args)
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
        // From its first use on, a command's method is found before the proxy.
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
  /** The `this` of ioredis's own methods. The pipelines that they open are autopipelines. */
  const sender: object = Object.create(wrapper, {
    pipeline: { value: () => client.pipeline() },
    _autoPipelines: { value: autoPipelines },
  })
  const SplitPipeline = splitPipelineClass({
    client,
    wrapper,
    answers: reader.answers,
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
  let answer = commands.get(name)
  if (answer === undefined) {
    const command = name.replace(/Buffer$/, '')
    answer = ['call', 'send_command'].includes(command) || (isKnown(command) && !SPECIAL.includes(name))
    commands.set(name, answer)
  }
  return answer
}

/** Named like commands, but they open pipelines or connections, or close them. */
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
