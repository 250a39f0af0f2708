import { json } from 'node:stream/consumers'
import { freePort, until } from '@hotkeep/testkit'
import { pino } from 'pino'
import { expect, onTestFinished, test } from 'vitest'
import { Alerts } from '../../src/alerts/alerts.js'
import { parseWebhook, Webhook } from '../../src/alerts/webhook.js'
import { listen, shop } from './fixture.js'

/** Answers with each of `statuses` in turn and then with the last; 0 never answers. */
async function receiver(...statuses) {
  const bodies = []
  const url = await listen(async (request, response) => {
    // A sender that gives up may do so before its body has been read.
    const body = await json(request).catch(() => undefined)
    const status = body && (statuses[bodies.push(body) - 1] ?? statuses.at(-1))
    if (status) response.writeHead(status, { location: '/elsewhere' }).end()
  })
  return { url: `${url}/hunter2`, bodies }
}

function webhookTo(url, timeoutMs = 30_000) {
  const logs = []
  const log = pino({}, { write: (line) => logs.push(line) })
  const webhook = new Webhook(new URL(url), log, { timeoutMs, retries: 2, pauseMs: 1 })
  onTestFinished(() => webhook.close())
  return { webhook, logs }
}

test('a key above the rate is posted, and cannot mention anyone in a chat', async () => {
  const { url, bodies } = await receiver(200)
  const { heat, api, logs } = await shop({ alertWebhook: url, alertRate: 100 })
  await heat(['<!channel> @here'])
  const alert = await until(() => bodies[0])
  expect(alert).toMatchObject({
    status: 'firing',
    app: 'shop',
    rate: 100,
    keys: [{ key: '<!channel> @here' }],
  })
  expect(alert.text).toBe('hotkeep: shop has 1 key above 100/s: `\\x3c!channel\\x3e \\x40here`')
  expect(logs.join() + (await api('')).raw).not.toContain('hunter2')
})

test.each([
  ['is retried under one id until it is taken', [500, 429, 204], 3, 'sent'],
  ['is given up after its retries', [503], 3, 'failed'],
  ['is not retried when it is refused', [400], 1, 'failed'],
  ['follows no redirect', [307], 1, 'failed'],
])('a message %s', async (_, statuses, attempts, outcome) => {
  const { url, bodies } = await receiver(...statuses)
  const { webhook } = webhookTo(url)
  webhook.send({})
  await until(() => webhook.totals[outcome] === 1)
  expect(bodies).toEqual(Array(attempts).fill({ id: bodies[0].id }))
})

test('a silent or absent receiver is given up, and its URL is not told', async () => {
  const causes = [
    [(await receiver(0)).url, 50, 'no answer within 50 ms'],
    [`http://127.0.0.1:${await freePort()}/hunter2`, 30_000, 'ECONNREFUSED'],
  ]
  for (const [url, timeoutMs, cause] of causes) {
    const { webhook, logs } = webhookTo(url, timeoutMs)
    webhook.send({})
    expect(await until(() => webhook.problem)).toBe(`Cannot deliver an alert: ${cause}`)
    expect(logs.join()).not.toContain('hunter2')
  }
  for (const url of ['hunter2', 'ftp://127.0.0.1/hunter2', 'http://a:hunter2@127.0.0.1'])
    expect(() => parseWebhook(url)).toThrow(/^(?!.*hunter2)The alert webhook/)
})

test('messages that wait are bounded', async () => {
  const { webhook } = webhookTo((await receiver(0)).url)
  for (let sent = 0; sent < 150; sent++) webhook.send({})
  expect(webhook.totals.dropped).toBe(49)
})

function watching() {
  const fleet = {
    isLeader: true,
    keys: [],
    apps: () => [{ app: 'shop' }],
    hotKeys: () => ({ keys: fleet.keys }),
  }
  const sent = []
  const alerts = new Alerts(fleet, 100, (message) => sent.push(message))
  const run = (samples, ...rates) => {
    fleet.keys = rates.map((reads, at) => ({ key: `k${at}`, db: 0, keyPrefix: '', reads, writes: 0 }))
    for (let done = 0; done < samples; done++) alerts.sample()
    return sent.splice(0)
  }
  return { fleet, run }
}

test('a key that hovers at the rate fires once, and resolves once with its peak', () => {
  const { run } = watching()
  expect(run(20, 99)).toEqual([])
  expect(run(1, 100)).toMatchObject([{ status: 'firing' }])
  expect([run(20, 60), run(20, 140), run(9, 10), run(1, 70)].flat()).toEqual([])
  expect(run(30)).toMatchObject([{ status: 'resolved', keys: [{ reads: 140 }] }])
})

test('a crowd of keys is one message, and a new leader resolves what the old one fired', () => {
  const { fleet, run } = watching()
  const [message, ...more] = run(10, ...Array(150).fill(500))
  expect([message.total, message.keys.length, more]).toEqual([150, 20, []])
  run(30)

  fleet.isLeader = false
  expect(run(10, 500)).toEqual([])
  fleet.isLeader = true
  expect(run(10, 500)).toEqual([])
  expect(run(30)).toMatchObject([{ status: 'resolved' }])
})
