import { serveCalls } from '@hotkeep/testkit'

let served: Record<string, (...args: unknown[]) => unknown>

serveCalls({
  async create(module: string, name: string, params: unknown) {
    served = await (await import(module))[name](params)
  },
  call: (name: string, args: unknown[]) => served[name]?.(...args),
})
