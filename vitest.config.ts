import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'
import projects from './vitest.workspace.js'

export default defineConfig({
  test: {
    projects,
    // Tests mostly wait on real servers, so even one core has room for two workers. Those servers need CPU
    // too, and a container may see more cores than it can use, so more than four gain little and risk stalls.
    maxWorkers: Math.min(Math.max(availableParallelism(), 2), 4),
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true },
  },
})
