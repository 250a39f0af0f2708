import type { Socket } from 'node:net'
import type { Redis, RedisOptions } from 'ioredis'

/** One master, for as long as the caller's client stays connected to it. */
export class RedisNode {
  /** `host:port`, or a socket's path. */
  readonly address: string
  /** Set for good when the caller's client loses or leaves the node. Close every connection to it then. */
  gone = false
  /** The caller's own connection to the node. */
  readonly callers: Redis
  readonly #endpoint: RedisOptions

  constructor(template: Redis, scope: { db: number; keyPrefix: string }) {
    this.callers = template
    this.#endpoint = { ...scope, ...(template.options.sentinels && sentinelEndpoint(template)) }
    const { path, host, port } = { ...template.options, ...this.#endpoint }
    this.address = path || `${host}:${port}`
  }

  /**
   * A connection of the SDK's own, with the caller's credentials, db and `keyPrefix`; call `connect()`
   * on it. It lives once: a command that is queued or resent across a reconnect could run long after
   * its guard has lapsed.
   */
  connect(name: string, overrides: RedisOptions = {}): Redis {
    const connection = this.callers.duplicate({
      ...this.#endpoint,
      connectionName: `hotkeep:${name}`,
      lazyConnect: true,
      enableOfflineQueue: false,
      enableAutoPipelining: false,
      autoResubscribe: false,
      retryStrategy: () => null,
      reconnectOnError: null,
      maintNotifications: 'disabled',
      himportFieldsets: [],
      readOnly: false,
      replyMapping: 'legacy',
      stringNumbers: false,
      showFriendlyErrorStack: false,
      // The SDK sets its own deadlines.
      enableReadyCheck: false,
      commandTimeout: undefined,
      socketTimeout: undefined,
      ...overrides,
    })
    // Failures surface through commands and the 'end' event; an unheard 'error' would only be logged.
    connection.on('error', () => {})
    return connection
  }
}

/** Closes at once. `disconnect()` alone waits, on a timer, for a server that may be silent. */
export function closeConnection(connection: Redis): void {
  const stream = connection.stream as Redis['stream'] | undefined
  if (connection.status === 'end') return
  if (stream) stream.destroy()
  else connection.disconnect()
}

/** A duplicate that asked the sentinels itself could settle on another master than the caller's. */
function sentinelEndpoint({ stream, options }: Redis): RedisOptions {
  // `_host` is the name that the socket was opened with, which a certificate is checked against.
  const { _host, remoteAddress, remotePort } = stream as Socket & { _host?: string | null }
  return {
    sentinels: undefined,
    host: _host ?? remoteAddress,
    port: remotePort,
    tls: options.enableTLSForSentinelMode ? options.tls : undefined,
  }
}
