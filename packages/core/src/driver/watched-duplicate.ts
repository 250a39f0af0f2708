import { type Command, type IssuedCommand, onFailure, onReply } from './command.js'
import type { Internals, Method } from './internals.js'
import type { SettleHook } from './observed.js'

/** Sees what happens on the app's duplicates of `cache.client`. It must not throw. */
export interface DuplicateObserver {
  /** Called before a command is sent. */
  onCommand(command: IssuedCommand): SettleHook | undefined
  /** Called before the app's listeners get a pub/sub message. */
  onMessage(channel: string): void
}

const MESSAGE_EVENT = /^[ps]?message(Buffer)?$/

/** For each `sendCommand` that was set here, the one that it calls in the end. */
const originals = new WeakMap<object, unknown>()

/** A client's `sendCommand`, without the watching, which changes no command and no reply. */
export function unwatched(sendCommand: object): unknown {
  return originals.get(sendCommand) ?? sendCommand
}

/**
 * Shows a new duplicate's commands and messages to `observer`, and those of its own duplicates. It stays a plain
 * client that gets no hits. Messages are seen in `emit`, since the app could count or remove a listener.
 */
export function watchDuplicate(duplicate: Internals, observer: DuplicateObserver): Internals {
  const methods = duplicate as unknown as Record<'sendCommand' | 'emit' | 'duplicate', Method>
  const { sendCommand, emit, duplicate: duplicateAgain } = methods
  methods.sendCommand = (...args) => {
    const command = args[0] as Command
    const settleHook = observer.onCommand(command)
    if (settleHook) {
      onReply(command, (reply) => settleHook(undefined, reply))
      onFailure(command, settleHook)
    }
    return sendCommand.apply(duplicate, args)
  }
  originals.set(methods.sendCommand, unwatched(sendCommand))
  methods.emit = (...args) => {
    const event = String(args[0])
    // A pattern's message has the pattern before the channel.
    if (MESSAGE_EVENT.test(event) && duplicate.listenerCount(event) > 0)
      observer.onMessage(String(args[event.startsWith('p') ? 2 : 1]))
    return emit.apply(duplicate, args)
  }
  methods.duplicate = (...args) =>
    watchDuplicate(duplicateAgain.apply(duplicate, args) as Internals, observer)
  return duplicate
}
