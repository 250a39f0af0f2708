import { existsSync, readdirSync } from 'node:fs'
import type { TestProjectConfiguration } from 'vitest/config'

/** One project for each package or example that has tests. */
export default ['packages', 'examples'].flatMap((group) =>
  readdirSync(new URL(group, import.meta.url))
    .filter((name) => existsSync(new URL(`${group}/${name}/test`, import.meta.url)))
    .map((name) => ({
      extends: true as const,
      test: {
        name: group === 'examples' ? `example-${name}` : name,
        include: [`${group}/${name}/test/**/*.test.ts`],
      },
    })),
) satisfies TestProjectConfiguration[]
