import { once } from 'node:events'
import { createServer, type Socket } from 'node:net'
import { HOST, onFreePort } from './ports.js'
import { ProxiedConnection } from './proxied-connection.js'

/** A loopback TCP proxy that injects faults. Its faults also apply to new connections, until `heal()`. */
export class FaultProxy {
  readonly host = HOST
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket))
  readonly #connections = new Set<ProxiedConnection>()
  #port = 0
  #targetPort: number
  #delay = 0
  #silent = false
  #refusing = false

  private constructor(targetPort: number) {
    this.#targetPort = targetPort
  }

  static start(targetPort: number): Promise<FaultProxy> {
    return onFreePort(async (port) => {
      const proxy = new FaultProxy(targetPort)
      await once(proxy.#server.listen(port, HOST), 'listening')
      proxy.#port = port
      return proxy
    })
  }

  get port(): number {
    return this.#port
  }

  get url(): string {
    return `redis://${HOST}:${this.#port}`
  }

  /** The open connections, oldest first. */
  get connections(): ProxiedConnection[] {
    return [...this.#connections].filter((connection) => connection.open)
  }

  /** The oldest open connection that matches. */
  find(predicate: (connection: ProxiedConnection) => unknown): ProxiedConnection | undefined {
    return this.connections.find(predicate)
  }

  /** Delays each direction by `ms`. */
  delay(ms: number): void {
    this.#delay = ms
    for (const connection of this.#connections) connection.delay(ms)
  }

  /** Keeps connections open and passes nothing. */
  silence(): void {
    this.#silent = true
    for (const connection of this.#connections) connection.silence()
  }

  /** Closes every connection and refuses new ones. For a blip, call `heal()` straight afterwards. */
  cut(): void {
    this.refuse()
    for (const connection of this.#connections) connection.cut()
  }

  /** Resets new connections and leaves the open ones alone. */
  refuse(): void {
    this.#refusing = true
  }

  /** Ends every fault, including those set on single connections. */
  heal(): void {
    this.#delay = 0
    this.#silent = false
    this.#refusing = false
    for (const connection of this.#connections) connection.heal()
  }

  /** Sends new connections to another port. Open ones stay where they are. */
  retarget(port: number): void {
    this.#targetPort = port
  }

  async stop(): Promise<void> {
    this.cut()
    await new Promise((resolve) => this.#server.close(resolve))
  }

  #accept(socket: Socket): void {
    if (this.#refusing) {
      socket.on('error', () => {}).resetAndDestroy()
      return
    }
    const connection = new ProxiedConnection(socket, this.#targetPort, () => {
      this.#connections.delete(connection)
    })
    this.#connections.add(connection)
    connection.delay(this.#delay)
    if (this.#silent) connection.silence()
  }
}

/** Starts a proxy in front of a loopback port. */
export function startProxy(targetPort: number): Promise<FaultProxy> {
  return FaultProxy.start(targetPort)
}
