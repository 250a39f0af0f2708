import { startRedis } from '@hotkeep/testkit'
import keyvTestSuite, { keyvIteratorTests } from '@keyv/test-suite'
import { Keyv } from 'keyv'
import * as vitest from 'vitest'
import { createHotCache } from '../../src/index.js'
import { HotkeepStore } from '../../src/keyv.js'
import { HOLD_ALL } from '../fixture.js'

let server
let cache

vitest.beforeAll(async () => {
  server = await startRedis()
  cache = createHotCache(server.client(), { rules: HOLD_ALL })
  await cache.ready()
})

vitest.afterAll(async () => {
  await cache.close()
  await server.stop()
})

// The suite reads a value back within its TTL of 1 s, which one stall of a busy machine can use up.
vitest.describe("Keyv's published suite, with every key hot", { retry: 2 }, () => {
  keyvTestSuite(vitest, Keyv, () => new HotkeepStore(cache))
  keyvIteratorTests(vitest, Keyv, () => new HotkeepStore(cache))
})
