import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { serve } from '@hono/node-server'
import { Hono } from 'hono'
import { HotkeepError, messageOf } from 'hotkeep/protocol'
import type { Detector } from '../detector.js'

const HOST = '127.0.0.1'

export interface HttpServer {
  readonly url: string
  close(): Promise<void>
}

export async function serveHttp(detector: Detector, { port }: { port: number }): Promise<HttpServer> {
  const app = new Hono()
  app.get('/health', (c) => c.json({ status: 'ok' }))
  app.get('/ready', (c) => {
    const { ready } = detector.health()
    return c.json({ ready }, ready ? 200 : 503)
  })

  // The detector may run inside an app, whose global Request and Response are not ours to replace.
  const server = serve({ fetch: app.fetch, hostname: HOST, port, overrideGlobalObjects: false }) as Server
  await once(server, 'listening').catch((error) => {
    throw new HotkeepError('UNAVAILABLE', `Cannot listen on port ${port}: ${messageOf(error)}`)
  })
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      await closed
    },
  }
}
