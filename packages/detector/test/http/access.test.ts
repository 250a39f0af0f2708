import { expect, test } from 'vitest'
import { parseAccess } from '../../src/http/access-options.js'
import { MAX_BODY_BYTES, ROUTES } from '../../src/http/app.js'
import { Guesses, MAX_GUESSES, STRONG_TOKEN } from '../../src/http/guesses.js'
import { detectorOn, redisServer, runCli, tempDir } from '../harness.js'
import { READ_TOKEN, send, shop, TOKEN } from './fixture.js'

const OPERATIONS = [...ROUTES, { method: 'get', path: '/api/openapi.json' }].map(({ method, path }) => ({
  method: method.toUpperCase(),
  path: path.replace(':app', 'shop'),
}))

test('only loopback may go without a token', () => {
  for (const host of ['0.0.0.0', '::', '192.0.2.1', 'example.test', '127.0.0.1.example.test', '0'])
    expect(() => parseAccess({ host })).toThrow(/without a token.*HOTKEEP_TOKEN/)
  for (const host of ['127.0.0.1', '127.0.0.2', '::1']) expect(parseAccess({ host }).host).toBe(host)
  expect(parseAccess({}).host).toBe('127.0.0.1')
  expect(parseAccess({ host: '0.0.0.0', token: `${TOKEN}\n` })).toEqual({ host: '0.0.0.0', token: TOKEN })
})

test('a token that would guard nothing is refused, and not printed', () => {
  for (const options of [
    { token: '' },
    { token: 'hunter 2' },
    { readToken: 'hunter2' },
    { token: 'hunter2', readToken: 'hunter2' },
  ])
    expect(() => parseAccess(options)).toThrow(/^(?!.*hunter).*HOTKEEP_/)
})

test('the command refuses another address without a token, and takes its tokens from the environment', async () => {
  const args = ['--redis', (await redisServer()).url, '--port', '0']
  expect(await runCli([...args, '--host', '0.0.0.0']).exited).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Set HOTKEEP_TOKEN'),
  })

  const { ready, lines } = runCli(args, tempDir(), { HOTKEEP_TOKEN: TOKEN, HOTKEEP_READ_TOKEN: READ_TOKEN })
  const url = `${(await ready()).url}/api/status`
  expect((await send(url)).status).toBe(401)
  expect((await send(url, { headers: { authorization: `Bearer ${READ_TOKEN}` } })).body.access).toBe('read')
  expect(lines.join()).not.toContain('0123456789abcdef')
})

test('with a token, every operation needs it, and the read-only one changes nothing', async () => {
  const { detector, api, logs } = await shop({ token: TOKEN, readToken: READ_TOKEN })
  for (const { method, path } of OPERATIONS) {
    const statusWith = async (authorization) =>
      (await send(`${detector.url}${path}`, { method, headers: authorization ? { authorization } : {} }))
        .status
    for (const wrong of ['', 'Bearer', `Bearer ${TOKEN}x`, `Bearer ${TOKEN.slice(0, -1)}`, `Basic ${TOKEN}`])
      expect([path, await statusWith(wrong)]).toEqual([path, 401])
    expect(method === 'GET' ? [200, 400] : [403]).toContain(await statusWith(`bearer ${READ_TOKEN}`))
  }
  expect(detector.control('shop').revision).toBe(0)
  expect((await api('/ban', 'POST', { keys: ['k'] })).body.bans).toEqual(['k'])
  for (const path of ['/health', '/ready', '/', '/main.js'])
    expect((await send(detector.url + path)).status).toBe(200)
  expect(logs.join()).not.toContain('0123456789abcdef')
})

test.each([
  ['a weak token is refused with the guesses', TOKEN, 429],
  ['a strong token is let in', TOKEN.padEnd(STRONG_TOKEN, '0'), 200],
])('guessing is throttled, repeating an old token is not, and %s', async (_, token, status) => {
  const { url } = await detectorOn((await redisServer()).url, { port: 0, token })
  const ask = (sent) => send(`${url}/api/status`, { headers: { authorization: `Bearer ${sent}` } })
  for (let done = 0; done < 2 * MAX_GUESSES; done++) expect((await ask('old')).status).toBe(401)
  expect((await ask(token)).status).toBe(200)

  for (let done = 1; done < MAX_GUESSES; done++) expect((await ask(`guess${done}`)).status).toBe(401)
  const { body, headers } = await ask('one-more')
  expect([body.error.code, Number(headers['retry-after']) > 0]).toEqual(['THROTTLED', true])
  expect((await ask(token)).status).toBe(status)
  expect((await send(`${url}/health`)).status).toBe(200)
})

test('guesses are counted by address, for a minute, and many addresses get no more than a few', () => {
  const guesses = new Guesses()
  for (let done = 0; done < MAX_GUESSES; done++) guesses.add('a', `${done}`, 0)
  expect([guesses.waitOf('a', 1000), guesses.waitOf('b', 1000), guesses.waitOf('a', 60_000)]).toEqual([
    59, 0, 0,
  ])
  for (let done = 0; done < 1000; done++) guesses.add(`${done}`, 'guess', 60_000)
  expect([guesses.waitOf('new', 60_000), guesses.waitOf('new', 120_000)]).toEqual([60, 0])
})

test('with no token, proxies, other pages and rebound names get nothing', async () => {
  const { detector } = await shop()
  const { port } = new URL(detector.url)
  const strangers = [
    { host: `rebound.test:${port}` },
    { host: `localhost.rebound.test:${port}`, origin: `http://localhost.rebound.test:${port}` },
    { origin: 'https://other.test' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'x-forwarded-for': '192.0.2.1' },
    { forwarded: 'for=192.0.2.1' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ]
  for (const { method, path } of OPERATIONS) {
    for (const headers of strangers) {
      const { status } = await send(detector.url + path, { method, headers })
      expect({ path, headers, status }).toEqual({ path, headers, status: 403 })
    }
  }
  const own = {
    host: `localhost:${port}`,
    origin: `http://localhost:${port}`,
    'sec-fetch-site': 'same-origin',
  }
  expect((await send(`${detector.url}/api/apps`, { headers: own })).status).toBe(200)
  expect((await send(detector.url, { headers: { 'sec-fetch-site': 'cross-site' } })).status).toBe(200)
  const form = { method: 'POST', headers: { 'content-type': 'text/plain' }, body: { keys: ['k'] } }
  expect((await send(`${detector.url}/api/apps/shop/ban`, form)).status).toBe(415)
})

test('a body over the limit is refused, whether or not it says its length', async () => {
  const { detector } = await shop()
  const url = `${detector.url}/api/apps/shop/ban`
  const declared = await send(url, {
    method: 'POST',
    headers: { 'content-length': MAX_BODY_BYTES + 1 },
    body: '{',
  })
  expect(declared.body.error.code).toBe('TOO_LARGE')
  const body = ' '.repeat(MAX_BODY_BYTES + 1)
  expect(
    (await send(url, { method: 'POST', headers: { 'transfer-encoding': 'chunked' }, body })).status,
  ).toBe(413)
})

test('pages and errors carry a strict policy, and data is never cached', async () => {
  const { url } = await detectorOn((await redisServer()).url, { port: 0 })
  for (const path of ['/', '/api/apps', '/nowhere']) {
    const { headers } = await send(url + path)
    expect(headers['content-security-policy']).toMatch(
      /^(?!.*unsafe)default-src 'none'.*frame-ancestors 'none'/,
    )
    expect(headers['cache-control']).toBe(path === '/' ? 'no-cache' : 'no-store')
    expect(headers['access-control-allow-origin']).toBeUndefined()
  }
})
