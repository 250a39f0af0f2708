import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { type Call, giving } from './call.js'

const EXIT_MEMORY = String(new URL('./exit-memory.js', import.meta.url))
/** Less than the suite waits for a call, so that no command outlives the process that started it. */
const HUNG_AFTER_MS = 30_000

/** Makes calls that are a whole run of a program, which must print `wanted`. A server is stopped as soon as it has. */
function commandsOf(program: 'detector' | 'cdc') {
  const script = fileURLToPath(new URL(`../../../${program}/bin/hotkeep-${program}.js`, import.meta.url))
  return (args: string[], wanted: string, isServer = false): Call => {
    let resident = Number.NaN
    const call = giving({ code: 0, printed: wanted }, async () => {
      const child = spawn(process.execPath, ['--import', EXIT_MEMORY, script, ...args], {
        stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
        timeout: HUNG_AFTER_MS,
        killSignal: 'SIGKILL',
      })
      let output = ''
      child.stdout?.on('data', (chunk) => {
        output += chunk
        if (isServer && !child.killed && output.includes(wanted)) child.kill('SIGTERM')
      })
      const [[code], bytes] = await Promise.all([once(child, 'close'), text(child.stdio[3] as Readable)])
      resident = Number(bytes)
      return { code, printed: output.includes(wanted) ? wanted : output }
    })
    return { ...call, once: true, residentBytes: () => resident }
  }
}

export const detectorCommand = commandsOf('detector')
export const cdcCommand = commandsOf('cdc')
