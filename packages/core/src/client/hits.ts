import type { Clock } from '../base/clock.js'
import type { Held } from '../local/copy.js'
import type { LocalTier } from '../local/tier.js'
import { keyId, MAX_KEY_BYTES } from '../protocol/keys.js'
import type { Topology } from '../redis/topology.js'
import type { ClientState } from './client-state.js'
import type { CommandMaker } from './command-maker.js'
import { formOf, HELD_READS, signatureOf } from './held-reads.js'
import type { MergedGets } from './merged-gets.js'
import type { Outbox } from './outbox.js'
import type { HeldReply } from './replies.js'
import type { Tracker } from './tracker.js'

export type Method = (...args: unknown[]) => unknown

export interface HitParts {
  topology: Topology
  state: ClientState
  tier: LocalTier
  tracker: Tracker
  maker: CommandMaker
  merged: MergedGets
  outbox: Outbox
  clock: Clock
  /** Runs the client's own method, and so sends the command to Redis. */
  forward(method: string, args: unknown[]): unknown
}

/** The methods that try a copy before Redis. Whatever they do not recognise goes to ioredis untouched. */
export function hitMethods(parts: HitParts): Record<string, Method> {
  const { topology, state, tier, tracker, maker, merged, outbox, clock, forward } = parts

  /** The key is `args[from]`. */
  function tryCopy(form: string, given: unknown[], from: number): unknown {
    if (!state.isOpen) return undefined
    const args = flatten(given)
    const last = args[args.length - 1]
    const id = idOf(args[from])
    const signature = signatureOf(form, args, from + 1, args.length - Number(typeof last === 'function'))
    const held = id === undefined || signature === undefined ? undefined : tier.reply(id, signature)
    if (held === undefined) return undefined
    const reply = held.value as HeldReply
    return typeof last === 'function'
      ? answer(take(held), last)
      : (reply.shared ?? answer(take(held), undefined))
  }

  /** Each key is answered by its copy if it has one, and Redis is asked for the rest. */
  function mget(method: string, form: string, given: unknown[]): unknown {
    if (!state.isOpen || tier.size === 0 || !maker.isMgetPlain) return forward(method, given)
    const callback = typeof given[given.length - 1] === 'function' ? given[given.length - 1] : undefined
    const keys = flatten(callback ? given.slice(0, -1) : given)
    // An MGET of no keys, or across slots, must fail as it does on the plain client.
    if (keys.length === 0 || (topology.isCluster && !shareSlot(keys))) return forward(method, given)
    if (keys.some(isNoKey)) return forward(method, given)

    const values: unknown[] = new Array(keys.length)
    const now = clock.now()
    let isComplete = true
    for (let at = 0; at < keys.length; at++) {
      const held = tier.reply(idOf(keys[at]) as string, form, now)
      if (held === undefined) isComplete = false
      values[at] = held && take(held)
    }
    if (isComplete) return answer(values, callback)
    const missing = keys.filter((_, at) => values[at] === undefined)
    if (missing.length === keys.length) return forward(method, given)

    // Merged within the command, not after it, so that its reply keeps its place in the order.
    outbox.sendDeferred()
    tracker.onNext = (command) => {
      tracker.onNext = undefined
      const { transformReply } = command
      command.transformReply = (reply) => {
        const fetched = (transformReply.call(command, reply) as unknown[]).values()
        return values.map((value) => (value === undefined ? fetched.next().value : value))
      }
    }
    try {
      return forward(method, callback ? [missing, callback] : [missing])
    } finally {
      tracker.onNext = undefined
    }
  }

  function shareSlot(keys: unknown[]): boolean {
    const slot = topology.slotOf(idOf(keys[0]) ?? '')
    return keys.every((key) => topology.slotOf(idOf(key) ?? '') === slot)
  }

  const methods: Record<string, Method> = {}
  for (const buffers of [false, true]) {
    for (const name of HELD_READS) {
      const form = formOf(name, buffers)
      methods[form] = (...args) => tryCopy(form, args, 0) ?? forward(form, args)
    }
    const [mgetForm, getForm, callForm] = [
      formOf('mget', buffers),
      formOf('get', buffers),
      formOf('call', buffers),
    ]
    methods[mgetForm] = (...args) => mget(mgetForm, getForm, args)
    methods[callForm] = (...args) => {
      const [name] = args
      // Before 5.9, ioredis leaves `keyPrefix` off a command in capitals, so its key is not known here.
      const isHeld =
        typeof name === 'string' && HELD_READS.has(topology.keyPrefix.length > 0 ? name : name.toLowerCase())
      return (isHeld ? tryCopy(formOf(name, buffers), args, 1) : undefined) ?? forward(callForm, args)
    }
  }

  const anyGet = methods.get as Method
  methods.get = (...args) => {
    const key = args[0]
    if (args.length !== 1 || typeof key !== 'string' || !state.isOpen) return anyGet(...args)
    const held = tier.text(key)
    if (held === undefined) return (key.isWellFormed() ? merged.add(key) : undefined) ?? forward('get', [key])
    return (held.value as HeldReply).shared ?? answer(take(held), undefined)
  }
  return methods
}

/** A string that is not its own id, having a lone surrogate, finds no copy and goes to Redis. */
function idOf(key: unknown): string | undefined {
  if (typeof key === 'string') return key
  if (typeof key === 'number') return String(key)
  return Buffer.isBuffer(key) && key.length <= MAX_KEY_BYTES ? keyId(key) : undefined
}

const isNoKey = (key: unknown) => idOf(key) === undefined

/** One level, as ioredis does. `flat` alone would take longer than the rest of a hit. */
function flatten(args: unknown[]): unknown[] {
  if (args.length === 1 && Array.isArray(args[0])) return args[0]
  return args.some(Array.isArray) ? args.flat() : args
}

function take(held: Held): unknown {
  const { copy, value } = held.value as HeldReply
  return copy === undefined ? value : copy(value as never)
}

function answer(value: unknown, callback: unknown): Promise<unknown> {
  if (typeof callback === 'function') queueMicrotask(() => callback(null, value))
  return Promise.resolve(value)
}
