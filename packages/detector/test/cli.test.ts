import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { freePort, startTlsCluster, until } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { detectorOn, every, fleetOf, redisServer, runCli, tempDir } from './harness.js'

test('it serves health on loopback, logs JSON without the password, and stops cleanly on SIGTERM', async () => {
  const server = await redisServer({ args: ['--requirepass', 'hunter2'] })
  const { child, exited, ready } = runCli([
    '--redis',
    `redis://:hunter2@127.0.0.1:${server.port}`,
    '--port',
    '0',
  ])
  const { url } = await ready()

  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/)
  expect((await fetch(`${url}/health`)).status).toBe(200)
  child.kill('SIGTERM')

  const { code, stdout, stderr } = await exited
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  expect(stdout).not.toContain('hunter2')
})

test('it runs, and records, on a TLS Cluster with a CA file and a password file', async () => {
  const node = await startTlsCluster()
  onTestFinished(() => node.stop())
  await node.command('acl', 'setuser', 'app', 'on', '~*', '&*', '+@all', '>hunter2')
  const file = join(tempDir(), 'password')
  writeFileSync(file, 'hunter2\n')
  const access = [
    '--redis',
    `rediss://app@localhost:${node.port}`,
    '--redis-password-file',
    file,
    '--redis-ca-file',
    node.caFile,
  ]

  const { url } = await runCli([...access, '--port', '0']).ready()
  expect((await fetch(`${url}/ready`)).status).toBe(200)
  every(10, () => node.command('get', 'product:1').catch(() => {}))
  const recording = await runCli(['replay', ...access, '--for', '1s']).exited
  expect(recording).toMatchObject({ code: 0, stdout: expect.stringContaining('product:1') })
  await expect(detectorOn(node.client(), { redisPasswordFile: file })).rejects.toThrow(
    'left out where redis is a client',
  )
})

test('doctor --json prints its findings, and its exit code says whether the Redis is usable', async () => {
  const server = await redisServer()
  await server.command(
    'acl',
    'setuser',
    'narrow',
    'on',
    '~*',
    '&*',
    '+@all',
    '-@scripting',
    '-@pubsub',
    '>secret',
  )
  const outcomes = []
  for (const url of [server.url, `redis://narrow:secret@127.0.0.1:${server.port}`]) {
    const { code, stdout } = await runCli(['doctor', '--redis', url, '--json']).exited
    outcomes.push([code, JSON.parse(stdout).usable])
  }
  expect(outcomes).toEqual([
    [0, true],
    [1, false],
  ])
})

test('a % in the password gets a message, not a stack', async () => {
  const { code, stderr } = await runCli(['--redis', `redis://:50%off@127.0.0.1:${await freePort()}`]).exited
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^[^\n]*write %25 for %[^\n]*\n$/)])
})

test('with no flag for it, rules outlive Redis and the detector losing their memory together', async () => {
  const server = await redisServer()
  const home = tempDir()
  const args = ['--redis', server.url, '--port', '0']
  const first = runCli(args, home)
  await first.ready()
  expect(readdirSync(home)).toEqual([])
  const editor = await detectorOn(server.url)
  await editor.change('shop', { type: 'add-rule', rule: { match: 'sale:*' } }, { by: 'ana' })
  await editor.close()
  await until(() => readdirSync(home, { recursive: true }).some((name) => /app-\w+\.json$/.test(name)))

  first.child.kill('SIGKILL')
  await first.exited
  await server.restart()
  await runCli(args, home).ready()

  const [cache] = await fleetOf(server, 1)
  await until(() => cache.explain('sale:1').rule === 'sale:*')
})

test('--help names the options', async () => {
  const { code, stdout } = await runCli(['--help']).exited
  expect(code).toBe(0)
  for (const word of ['--redis', '--port', '--config', 'check']) expect(stdout).toContain(word)
})

test('a mistake ends it with a message that names the cause', async () => {
  const server = await redisServer({ args: ['--requirepass', 'hunter2'] })
  const good = `redis://:hunter2@127.0.0.1:${server.port}`
  const closed = await freePort()
  const mistakes = [
    [['--redis', `redis://:hunter2@127.0.0.1:${closed}`], `Cannot connect to Redis at 127.0.0.1:${closed}`],
    [['--redis', `redis://:hunter3@127.0.0.1:${server.port}`], 'WRONGPASS'],
    [['--redis', 'hunter2'], 'must be a URL'],
    [['--redis', good, '--port', 'http'], 'from 0 to 65535'],
    [['--redis', good, '--port', `${server.port}`], `port ${server.port}`],
    [['--redis', good, '--config', join(tempDir(), 'none.yaml')], 'no such file'],
  ]
  for (const [args, cause] of mistakes) {
    const { code, stdout, stderr } = await runCli(args).exited
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(cause) })
    expect(stdout + stderr).not.toMatch(/hunter|\n\s+at /)
  }
})

test('check passes a good rules file, and names the line of a mistake', async () => {
  const file = join(tempDir(), 'rules.yaml')
  writeFileSync(file, "apps:\n  shop:\n    rules:\n      - match: 'product:*'\n")
  expect(await runCli(['check', file]).exited).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('rules 1'),
  })

  writeFileSync(file, '        window: 5\n', { flag: 'a' })
  expect(await runCli(['check', file]).exited).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(
      'rules.yaml:5: apps.shop.rules[0].window: must be a duration with a unit',
    ),
  })
})
