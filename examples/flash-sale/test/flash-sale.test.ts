import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

const shop = (...args) =>
  promisify(execFile)(process.execPath, [fileURLToPath(new URL('../dist/main.js', import.meta.url)), ...args])

test('a short run passes its own checks and ends by itself', async () => {
  const { stdout } = await shop('--visitors', '400')
  expect(stdout).toMatch(
    /exactly 400 users.*100 winners.*100 orders are paid.*all now block it.*Every check passed/s,
  )
}, 240_000)

test('a crowd too small for the stock is refused', async () => {
  await expect(shop('--visitors', '5')).rejects.toThrow('--visitors must be')
})
