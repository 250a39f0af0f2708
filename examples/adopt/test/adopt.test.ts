import { execFile } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'

test('the adoption example holds nothing until told to, then only what its rule matches, and ends by itself', async ({
  signal,
}) => {
  const main = fileURLToPath(new URL('../dist/main.js', import.meta.url))
  const { stdout } = await promisify(execFile)(process.execPath, [main], { signal })
  expect(stdout).toMatch(
    /Local hits so far: 0\n.*product:42 comes from memory.*session:s1 comes from Redis.*costs 149/s,
  )
}, 120_000)
