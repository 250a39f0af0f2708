// Runs the snippet that has been compiled into this process's folder, and exits with 0 if it gets to its end.
import { pathToFileURL } from 'node:url'
import { confine } from './confine.js'
import { NAMES, type Name, type Servers } from './names.js'

export interface Job {
  servers: Servers
  /** The free names that the snippet uses. It reads them from the global `READER`. */
  names: Name[]
  /** A worker's loop has no end, so it counts as done when it first sleeps for lack of work. */
  isEndless: boolean
}

const { servers, names, isEndless }: Job = JSON.parse(process.argv[2] ?? '')
confine(Object.values(servers))

const reader = Object.fromEntries(
  await Promise.all(names.map(async (name) => [name, await NAMES[name](servers)])),
)
if (isEndless) reader.sleep = () => process.exit()
Object.assign(globalThis, { READER: reader })

await import(pathToFileURL('snippet.mjs').href)
// A rejection that the snippet has left unhandled is raised before the next turn.
setImmediate(() => process.exit())
