import type { Writable } from 'node:stream'
// Imported, as an app's tests may fake the global one.
import { setImmediate } from 'node:timers'
import type { Client } from '../base/client.js'
import type { Command } from '../redis/command.js'

/** Corked reads leave at this number, so that Redis works on them while the next are being made. */
const MOST_CORKED = 32

type Send = (this: unknown, command: Command, stream?: unknown, node?: unknown) => unknown

const outboxes = new WeakMap<Client, Outbox>()

/**
 * Holds back the reads of one event-loop turn, so that they leave in one system call. Any other command
 * sends them first, even one on the plain client or through another cache, so all keep the order of their calls.
 */
export class Outbox {
  readonly #client: { sendCommand: Send }
  readonly #corked: Writable[] = []
  #reads = 0
  #sendDeferred: (() => void) | undefined
  #isScheduled = false
  #isSending = false

  /** A client has one, which outlives its caches and keeps none of them alive. */
  static of(client: Client): Outbox {
    const outbox = outboxes.get(client) ?? new Outbox(client as never)
    outboxes.set(client, outbox)
    return outbox
  }

  private constructor(client: { sendCommand: Send }) {
    const own = Object.hasOwn(client, 'sendCommand') ? client.sendCommand : undefined
    const outbox = this
    this.#client = client
    Object.defineProperty(client, 'sendCommand', {
      configurable: true,
      writable: true,
      value(command: Command, stream?: unknown, node?: unknown) {
        if (outbox.#isScheduled && !outbox.#isSending) outbox.flush()
        const send: Send = own ?? Object.getPrototypeOf(client).sendCommand
        return send.call(this, command, stream, node)
      },
    })
  }

  /** `send` is called before any later command is sent, and at the end of this turn at the latest. */
  defer(send: () => void): void {
    this.sendDeferred()
    this.#sendDeferred = send
    this.#schedule()
  }

  sendDeferred(): void {
    const send = this.#sendDeferred
    this.#sendDeferred = undefined
    send?.()
  }

  /** With a `socket`, which must be the command's own, it waits there for the other reads of this turn. */
  send(command: Command, socket: Writable | undefined, stream?: unknown, node?: unknown): unknown {
    if (socket) this.#cork(socket)
    this.#isSending = true
    try {
      return this.#client.sendCommand(command, stream, node)
    } finally {
      this.#isSending = false
      // A write must be on its way when the call returns, as on a plain client.
      if (!socket || ++this.#reads === MOST_CORKED) this.#uncork()
    }
  }

  flush(): void {
    this.sendDeferred()
    this.#uncork()
  }

  #cork(socket: Writable): void {
    if (this.#corked.includes(socket)) return
    socket.cork()
    this.#corked.push(socket)
    this.#schedule()
  }

  #uncork(): void {
    this.#reads = 0
    while (this.#corked.length > 0) this.#corked.pop()?.uncork()
  }

  #schedule(): void {
    if (this.#isScheduled) return
    this.#isScheduled = true
    setImmediate(this.#endTurn)
  }

  readonly #endTurn = (): void => {
    this.flush()
    this.#isScheduled = false
  }
}
