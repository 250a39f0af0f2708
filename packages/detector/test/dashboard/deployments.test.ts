import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { createServer } from 'node:https'
import { startCluster, startSentinel, until } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { writeCertificate } from '../../../testkit/src/certificate.js'
import { atRate, cacheOn, detectorOn, redisServer, tempDir } from '../harness.js'
import { TOKEN } from '../http/fixture.js'
import { open } from './browser.js'

/** Ends TLS, serves the detector under a path, and names the user, as a proxy that signs people in does. */
async function behindTls(url) {
  const files = await writeCertificate(tempDir())
  const proxy = createServer(
    { cert: readFileSync(files.cert), key: readFileSync(files.key) },
    (incoming, outgoing) => {
      const user = Buffer.from('李娜').toString('latin1')
      const headers = { ...incoming.headers, 'x-forwarded-for': '203.0.113.9', 'x-forwarded-user': user }
      const forwarded = request(
        url + incoming.url.replace('/ops', ''),
        { method: incoming.method, headers },
        (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
      )
      incoming.pipe(forwarded.on('error', () => outgoing.destroy()))
    },
  ).listen(0, '127.0.0.1')
  await once(proxy, 'listening')
  onTestFinished(() => proxy.close().closeAllConnections())
  return `https://127.0.0.1:${proxy.address().port}/ops`
}

/** Each gives a client for the app, and the address to open. */
const DEPLOYMENTS = {
  async 'on Sentinel, after a failover'() {
    const group = await startSentinel()
    onTestFinished(() => group.stop())
    const { url } = await detectorOn(group.sentinels[0].url, { sentinel: group.name, port: 0, token: TOKEN })
    await group.failover()
    await group.master.kill()
    return { url, client: group.client() }
  },
  async 'on a Cluster'() {
    const cluster = await startCluster()
    onTestFinished(() => cluster.stop())
    const [{ url }] = [
      await detectorOn(cluster.client(), { port: 0, token: TOKEN }),
      await detectorOn(cluster.client()),
    ]
    return { url, client: cluster.client() }
  },
  async 'on the follower of two replicas'() {
    const server = await redisServer()
    const both = await Promise.all([1, 2].map(() => detectorOn(server.url, { port: 0, token: TOKEN })))
    await until(() => both.every((each) => each.detectors().length === 2))
    return { url: both.find(({ isLeader }) => !isLeader).url, client: server.client() }
  },
  async 'behind a TLS proxy'() {
    const server = await redisServer()
    const { url } = await detectorOn(server.url, { port: 0, token: TOKEN, userHeader: 'X-Forwarded-User' })
    return { url: await behindTls(url), client: server.client(), user: '李娜' }
  },
}

test.each(Object.keys(DEPLOYMENTS))('the views and controls work %s', { timeout: 120_000 }, async (name) => {
  const { url, client, user = 'ana' } = await DEPLOYMENTS[name]()
  const cache = cacheOn(client)
  const stop = atRate(200, () => cache.client.get('menu:en'))
  const { page, press, see } = await open({ url }, '', { ignoreHTTPSErrors: true })
  const visit = (title) => page.getByRole('link', { name: title, exact: true }).click()
  await page.getByLabel('Token').fill(TOKEN)
  await page.getByLabel('Your name').fill('ana')
  await press('Sign in')

  await page.getByRole('row', { name: /menu:en.* 0% no rule/ }).waitFor()
  await press('Add rule menu:*')
  await page.getByRole('row', { name: /menu:en.*% held/ }).waitFor()
  await visit('menu:en')
  await press('Pin')
  await until(() => cache.explain('menu:en').source === 'pin')
  await press('Invalidate')
  await see('Invalidated menu:en')
  await press('Ban')
  await see('an operator has banned it')
  await press('Unpin')
  await visit('Rules & controls')
  await press('Switch off')
  await until(() => cache.stats().mode === 'off')
  stop()

  await visit('Fleet')
  await page.getByRole('row', { name: /live off/ }).waitFor()
  await visit('Audit log')
  await page.getByRole('row', { name: new RegExp(`${user} .*mode: unset to off`) }).waitFor()
  expect(await page.locator('table .badge').allTextContents()).toEqual([
    'mode',
    'unpin',
    'ban',
    'invalidate',
    'pin',
    'add-rule',
  ])
  await visit('Episodes')
  await page.getByRole('table', { name: 'Episodes' }).getByText('menu:en').first().waitFor()
})
