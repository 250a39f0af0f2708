import { once } from 'node:events'
import type { Server } from 'node:http'
import { type AddressInfo, isIPv6 } from 'node:net'
import { serve } from '@hono/node-server'
import { HotkeepError, messageOf } from 'hotkeep/protocol'
import type { Webhook } from '../alerts/webhook.js'
import type { Detector } from '../detector.js'
import { Episodes } from '../episodes/episodes.js'
import type { Access } from './access-options.js'
import { createApp } from './app.js'

const REQUEST_TIMEOUT_MS = 30_000
const SHORT_TOKEN = 16
/** A browser cannot be pointed at "every address". */
const REACHED_AT: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' }

export interface HttpServer {
  readonly url: string
  close(): Promise<void>
}

export interface HttpOptions {
  port: number
  access: Access
  webhook: Webhook | undefined
}

/** Serves the dashboard, the API and the metrics. */
export async function serveHttp(
  detector: Detector,
  { port, access, webhook }: HttpOptions,
): Promise<HttpServer> {
  const { host, token, readToken } = access
  if ([token, readToken].some((secret) => secret && secret.length < SHORT_TOKEN))
    detector.log.warn(`A token of under ${SHORT_TOKEN} characters can be guessed. Try: openssl rand -hex 32`)
  const episodes = new Episodes()
  detector.on('hot', (view) => episodes.begin(view))
  detector.on('cooled', (view) => episodes.add(view, Date.now()))

  const server = serve({
    fetch: createApp({ detector, episodes, webhook }, access).fetch,
    hostname: host,
    port,
    serverOptions: { requestTimeout: REQUEST_TIMEOUT_MS },
    // The detector may run inside an app, whose global Request and Response are not ours to replace.
    overrideGlobalObjects: false,
  }) as Server
  await once(server, 'listening').catch((error) => {
    throw new HotkeepError('UNAVAILABLE', `Cannot listen on port ${port}: ${messageOf(error)}`)
  })
  const shown = REACHED_AT[host] ?? host
  return {
    url: `http://${isIPv6(shown) ? `[${shown}]` : shown}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
}
