import { startProcess } from '@hotkeep/testkit'

const HUNG_AFTER_MS = 300_000

type Methods = Record<string, (...args: never[]) => unknown>

/** An object that lives in another process. Arguments and results travel by structured clone. */
export interface Remote<Served extends Methods> {
  call<Name extends keyof Served & string>(
    name: Name,
    ...args: Parameters<Served[Name]>
  ): Promise<Awaited<ReturnType<Served[Name]>>>
  kill(): Promise<void>
}

/** Calls `create`, which `module` exports, in a new process of this Node, where garbage can be collected at will. */
export async function startRemote<Params, Served extends Methods>(
  module: string | URL,
  create: (params: Params) => Served | Promise<Served>,
  params: Params,
): Promise<Remote<Served>> {
  const child = startProcess(new URL('./remote-process.js', import.meta.url), { execArgv: ['--expose-gc'] })
  function send<Result>(step: string, ...args: unknown[]): Promise<Result> {
    const timer = setTimeout(child.kill, HUNG_AFTER_MS)
    return child.call<Result>(step, ...args).finally(() => clearTimeout(timer))
  }
  try {
    await send('create', String(module), create.name, params)
  } catch (error) {
    await child.kill()
    throw error
  }
  return { call: (name, ...args) => send('call', name, args), kill: child.kill }
}
