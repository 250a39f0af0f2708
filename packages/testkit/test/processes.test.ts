import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { freePort, startProcess, startRedis, until } from '../src/index.js'

function startChild() {
  const child = startProcess(new URL('./fixtures/child.js', import.meta.url))
  onTestFinished(() => child.kill())
  return child
}

async function start(options) {
  const server = await startRedis(options)
  onTestFinished(() => server.stop())
  return server
}

test('a child process returns structured values and errors', async () => {
  const child = startChild()
  expect(await child.call('echo', new Map([[1, 2n]]), undefined)).toEqual([new Map([[1, 2n]]), undefined])
  await expect(child.call('fail')).rejects.toMatchObject({ name: 'Refusal', code: 'NO', message: 'no' })
  await expect(child.call('absent')).rejects.toThrow('No function absent')
})

test('stopping a paused child rejects its calls', async () => {
  const child = startChild()
  await child.call('echo')
  child.pause()
  const rejected = expect(child.call('hang')).rejects.toThrow('ended with SIGTERM')
  await child.stop()
  await rejected
})

test('a server and its files go when the process that started it is killed', async () => {
  const child = startChild()
  const { port, path } = await child.call('startPausedRedis')
  expect(existsSync(path)).toBe(true)
  await child.kill()
  await until(() => !existsSync(path))
  const successor = createServer()
  await until(() => once(successor.listen(port, '127.0.0.1'), 'listening'))
  successor.close()
})

test('no port is given out twice, though nothing listens on it', async () => {
  // Among 600 of 10,000 ports drawn at random, some would all but certainly be the same.
  const ports = await Promise.all(Array.from({ length: 600 }, freePort))
  expect(new Set(ports).size).toBe(600)
})

test('a server counts commands, allows DEBUG and restarts empty on its port', async () => {
  const server = await start({ args: ['--requirepass', 'secret'] })
  const client = server.client({ password: 'secret' })
  await Promise.all([client.set('k', 'v'), client.get('k'), client.get('k'), client.getrange('k', 0, 1)])
  expect([await server.calls('GET'), await server.calls('del')]).toEqual([2, 0])
  expect(await client.call('debug', 'sleep', 0)).toBe('OK')
  await client.save()
  await server.restart()
  expect(await client.get('k')).toBeNull()
})

test('a server speaks TLS and listens on a Unix socket', async () => {
  const server = await start({ tls: true, unixSocket: true })
  const secure = server.client()
  await secure.set('k', 'v')
  expect(secure.stream.authorized).toBe(true)
  expect(await server.client({ path: server.path }).get('k')).toBe('v')
})

test('a server that cannot start says why', async () => {
  const { port } = await start()
  await expect(startRedis({ port })).rejects.toThrow(/address already in use/i)
  await expect(startRedis({ args: ['--no-such-setting', '1'] })).rejects.toThrow('no-such-setting')
})
