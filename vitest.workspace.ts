import type { TestProjectConfiguration } from 'vitest/config'

const project = (name: string) => ({
  extends: true as const,
  test: { name, include: [`packages/${name}/test/**/*.test.ts`] },
})

export default [
  project('bench'),
  project('core'),
  project('detector'),
  project('testkit'),
] satisfies TestProjectConfiguration[]
