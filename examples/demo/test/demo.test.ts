import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { startRedis } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'

const main = fileURLToPath(new URL('../dist/main.js', import.meta.url))
const demo = (...args) => promisify(execFile)(process.execPath, [main, ...args])

test('the demo tells its whole story on a given Redis, and leaves that as it was', async () => {
  const server = await startRedis()
  onTestFinished(() => server.stop())
  await server.command('set', 'product:4242', 'mine')
  const { stdout } = await demo(server.url)
  expect(stdout).toMatch(
    /before promotion.*after promotion.*Only the detector could see.*returned the new price/s,
  )
  expect(await server.command('keys', '*product*')).toEqual(['product:4242'])
  expect(await server.command('get', 'product:4242')).toBe('mine')
}, 180_000)

test('the demo fails with the cause, and without the password, if Redis turns it away', async () => {
  const server = await startRedis({ args: ['--requirepass', 'another'] })
  onTestFinished(() => server.stop())
  const failure = await demo('--redis', server.url.replace('//', '//:secret@')).catch((error) => error)
  expect(failure).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot connect to Redis') })
  expect(failure.stderr).not.toContain('secret')
})
