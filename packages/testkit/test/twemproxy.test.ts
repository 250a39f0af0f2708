import { Redis } from 'ioredis'
import { expect, onTestFinished, test } from 'vitest'
import { startRedis, startTwemproxy, until } from '../src/index.js'

test('twemproxy shards keys, closes a connection that sends INFO, and counts connections', async () => {
  const servers = await Promise.all([startRedis(), startRedis()])
  onTestFinished(() => Promise.all(servers.map((server) => server.stop())))
  const proxy = await startTwemproxy(servers.map(({ port }) => port))
  onTestFinished(() => proxy.stop())
  // The one connection so far is the probe that found it listening.
  await until(async () => (await proxy.accepted()) === 1)

  const bare = { protocol: 2, enableReadyCheck: false, disableClientInfo: true, retryStrategy: null }
  const client = new Redis({ host: proxy.host, port: proxy.port, ...bare }).on('error', () => {})
  await Promise.all(Array.from({ length: 1000 }, (_, at) => client.set(`${at}:key`, at)))
  for (const server of servers) expect(await server.command('dbsize')).toBeGreaterThan(0)
  await expect(client.info()).rejects.toThrow('Connection is closed.')
  await until(async () => (await proxy.accepted()) === 2)
})
