import { fork } from 'node:child_process'
import { tieToThisProcess } from './watchdog.js'

export interface ProcessOptions {
  args?: string[]
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv
  /** Options for Node itself. Default none. */
  execArgv?: string[]
}

/** A Node process that answers calls with `serveCalls`. */
export interface ChildHandle {
  readonly pid: number
  readonly exited: Promise<{ code: number | null; signal: NodeJS.Signals | null }>
  /** Runs one of the child's functions. Rejects with its error, or if the child ends first. */
  call<Result = unknown>(name: string, ...args: unknown[]): Promise<Result>
  /** SIGSTOP. */
  pause(): void
  resume(): void
  /** SIGKILL. Resolves when the process has gone. */
  kill(): Promise<void>
  /** SIGTERM, then SIGKILL if it is still there after 5 s. */
  stop(): Promise<void>
}

type Request = { id: number; name: string; args: unknown[] }
type Reply = { id: number; result: unknown } | { id: number; error: unknown; fields?: object }

/** The id of the reply, to no request, that says the child is serving. */
const SERVING = 0
const STOP_GRACE_MS = 5000

/**
 * Starts a script, which shares this process's output and never outlives it. Calls made before the
 * script reaches `serveCalls` wait for that. The handle may be used at once or awaited.
 */
export function startProcess(script: string | URL, options: ProcessOptions = {}): ChildHandle {
  const { args = [], env, execArgv = [] } = options
  const path = typeof script === 'string' && script.startsWith('file:') ? new URL(script) : script
  const child = fork(path, args, { env: { ...process.env, ...env }, execArgv, serialization: 'advanced' })
  tieToThisProcess(child)

  const waiting = new Map<number, (reply: Reply) => void>()
  const replyTo = (id: number) => new Promise<Reply>((resolve) => waiting.set(id, resolve))
  const serving = replyTo(SERVING)
  let lastId = SERVING
  let ended: string | undefined
  child.on('message', (reply: Reply) => {
    waiting.get(reply.id)?.(reply)
    waiting.delete(reply.id)
  })
  // A failed send means that the child has ended, which `close` reports.
  child.on('error', () => {})
  const exited: ChildHandle['exited'] = new Promise((resolve) => {
    child.once('close', (code, signal) => {
      ended = `${script} ended with ${signal ?? `code ${code}`}`
      for (const [id, settle] of waiting) settle({ id, error: new Error(`${ended} before it answered`) })
      waiting.clear()
      resolve({ code, signal })
    })
  })

  return {
    pid: child.pid ?? Number.NaN,
    exited,
    async call<Result>(name: string, ...args: unknown[]) {
      await serving
      if (ended) throw new Error(`Cannot call ${name}: ${ended}`)
      const id = ++lastId
      child.send({ id, name, args } satisfies Request)
      const reply = await replyTo(id)
      if ('result' in reply) return reply.result as Result
      throw reply.fields ? Object.assign(reply.error as Error, reply.fields) : reply.error
    },
    pause: () => void child.kill('SIGSTOP'),
    resume: () => void child.kill('SIGCONT'),
    async kill() {
      child.kill('SIGKILL')
      await exited
    },
    async stop() {
      child.kill('SIGTERM')
      child.kill('SIGCONT')
      const timer = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS)
      await exited
      clearTimeout(timer)
    },
  }
}

/** The child's side of `startProcess`. Arguments, results and errors travel by structured clone. */
export function serveCalls(functions: Record<string, (...args: never[]) => unknown>): void {
  if (!process.send) throw new Error('serveCalls works only in a script that startProcess started')
  const send = (reply: Reply) => process.send?.(reply)
  process.on('message', async ({ id, name, args }: Request) => {
    try {
      const served = functions[name]
      if (!served) throw new Error(`No function ${name}; there are: ${Object.keys(functions).join(', ')}`)
      send({ id, result: await served(...(args as never[])) })
    } catch (error) {
      // Structured clone drops an error's own name and code.
      const fields = error instanceof Error && { name: error.name, code: Reflect.get(error, 'code') }
      send({ id, error, ...(fields && { fields }) })
    }
  })
  process.once('disconnect', () => process.exit())
  send({ id: SERVING, result: undefined })
}
