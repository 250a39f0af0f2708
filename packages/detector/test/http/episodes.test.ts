import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { detectorOn, redisServer, tempDir } from '../harness.js'
import { send, shop } from './fixture.js'

async function keysAfterRestart(stateDir) {
  const { url } = await detectorOn((await redisServer()).url, { port: 0, stateDir })
  return new Set((await send(`${url}/api/apps/shop/episodes`)).body.episodes.map(({ key }) => key))
}

test('episodes are saved as they end, and a detector that stops saves those that are still on', async () => {
  const stateDir = tempDir()
  const file = join(stateDir, 'episodes.json')
  const { detector, heat } = await shop({ stateDir })
  const stop = await heat([Buffer.of(0xff)])
  await heat(['product:1'])
  stop()

  await until(() => existsSync(file))
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect(await keysAfterRestart(stateDir)).toContain('"\\xff"')

  await detector.close()
  expect(await keysAfterRestart(stateDir)).toEqual(new Set(['"\\xff"', 'product:1']))
})

test('a damaged file is set aside and not quoted, and a failure to save is shown', async () => {
  const stateDir = tempDir()
  writeFileSync(join(stateDir, 'episodes.json'), 'hunter2')
  const { logs } = await shop({ stateDir })
  expect(readdirSync(stateDir)).toEqual(['episodes.json.unreadable'])
  expect(logs.join()).not.toContain('hunter2')

  const { detector, heat } = await shop({ stateDir: join(stateDir, 'episodes.json.unreadable', 'x') })
  const stop = await heat(['product:1'])
  stop()
  await until(async () =>
    /Cannot save past episodes.*ENOTDIR/.test((await send(`${detector.url}/api/status`)).raw),
  )
})
