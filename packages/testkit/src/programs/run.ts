import { type ExecFileOptions, execFile } from 'node:child_process'
import { promisify } from 'node:util'

const TIMEOUT_MS = 600_000

/** Runs a program to its end and resolves to its output. A failure's message holds all that it printed. */
export async function run(program: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  const settings = { timeout: TIMEOUT_MS, maxBuffer: 64 << 20, ...options, encoding: 'utf8' } as const
  const { stdout } = await promisify(execFile)(program, args, settings).catch((error) => {
    error.message += error.stdout ?? ''
    throw error
  })
  return stdout
}
