// The detector shares this process with its HTTP client, whose time and memory are in each route's figures.
import { until } from '@hotkeep/testkit'
import { MAX_LISTED_KEYS } from 'hotkeep/protocol'
import { startDetector } from 'hotkeep-detector'
import { type Call, flat, giving, listOf } from './call.js'
import { detectorCommand } from './command.js'
import type { Fixture } from './fixture.js'
import type { Group } from './group.js'

const APP = '/api/apps/default'

/** A detector with one instance, and the two ways to ask it. */
async function serve(fixture: Fixture) {
  const detector = await startDetector({ redis: fixture.target.url, port: 0, stateDir: fixture.folder() })
  fixture.defer(() => detector.close())
  const cache = await fixture.open({
    rules: [
      { match: 'hot:*', threshold: 1, window: '1m' },
      { match: 'past:*', threshold: 1, window: '100ms' },
    ],
  })
  await until(() => cache.stats().detectors === 1 && detector.instances('default').length === 1)
  /** Gives the answer's text, and throws unless it is a success. */
  async function send(method: string, path: string, input?: object): Promise<string> {
    const headers = { 'content-type': 'application/json' }
    const response = await fetch(`${detector.url}${path}`, { method, headers, body: JSON.stringify(input) })
    const answer = await response.text()
    if (!response.ok) throw new Error(`${response.status}: ${answer}`)
    return answer
  }
  const route = (method: string, path: string, wanted: string, input?: () => object) =>
    giving(true, async () => (await send(method, path, input?.())).includes(wanted))
  const cli = (args: string[], wanted: string) =>
    detectorCommand([...args, '--url', `${detector.url}`, '--json'], wanted)
  /** By path, each with text that its answer must hold. */
  const gets = (wanted: Record<string, string>): Record<string, Call> =>
    Object.fromEntries(
      Object.entries(wanted).map(([path, text]) => [
        `GET ${path.replace(APP, '…')}`,
        route('GET', path, text),
      ]),
    )
  return { detector, cache, send, route, cli, gets }
}

export const views: Group = {
  input: 'hot keys in the detector, and as many past ones',
  sizes: [1, 100, 1000, 10_000],
  settings: ['standalone'],
  async setUp(fixture, count) {
    const { detector, cache, send, cli, gets } = await serve(fixture)
    const recordAll = (prefix: string) => listOf(count, (index) => cache.record(`${prefix}:${index}`))
    const hotKeys = () => detector.apps()[0]?.hotKeys
    recordAll('past')
    await until(async () => hotKeys() === 0 && (await send('GET', `${APP}/episodes`)).includes('past:'))
    await until(() => hotKeys() === count || !recordAll('hot'))
    const constant = gets({
      '/health': 'ok',
      '/ready': 'true',
      '/api/status': 'version',
      '/api/openapi.json': 'paths',
      '/api/detectors': detector.id,
      [`${APP}/instances`]: '"total":1',
    })
    return {
      ...Object.fromEntries(Object.entries(constant).map(([name, call]) => [name, flat(call)])),
      ...gets({
        '/api/apps': `"hotKeys":${count}`,
        '/metrics': 'hotkeep_',
        [APP]: `"hotKeys":${count}`,
        [`${APP}/hot-keys`]: `"total":${count}`,
        [`${APP}/hot-keys?sort=bytes&search=t:0`]: 'hot:0',
        [`${APP}/key?key=hot:0`]: '"hot":[{',
        [`${APP}/suggestions`]: 'suggestions',
        [`${APP}/episodes`]: 'past:',
        [`${APP}/episodes.csv`]: 'past:',
      }),
      'hotkeep-detector top': cli(['top'], 'hot:'),
    }
  },
}

export const steering: Group = {
  input: "rules in the detector, and keys in an operator's change",
  sizes: [1, 10, 100, 1000],
  settings: ['standalone'],
  async setUp(fixture, count) {
    const { detector, send, route, cli, gets } = await serve(fixture)
    const rules = listOf(count, (index) => ({ match: `kind${index}:*` }))
    const keys = listOf(count, (index) => `product:${index}`)
    const few = keys.slice(0, MAX_LISTED_KEYS)
    const allRules = () => ({ rules, revision: detector.control('default').revision })
    await send('PUT', `${APP}/rules`, allRules())
    /** Each change is undone beforehand, so that it has work to do. */
    const change = (name: string, wanted: string, undo: string) => ({
      ...route('POST', `${APP}/${name}`, wanted, () => ({ keys })),
      beforeOperation: () => send('POST', `${APP}/${undo}`, { keys }),
    })
    return {
      ...gets({ [`${APP}/control`]: 'kind0', [`${APP}/rules`]: 'kind0', [`${APP}/audit`]: 'entries' }),
      'PUT …/rules': route('PUT', `${APP}/rules`, 'kind0', () => ({ ...allRules(), rules: rules.reverse() })),
      'POST …/rules': route('POST', `${APP}/rules`, 'kind0', () => ({ match: 'kind0:*' })),
      'PUT …/mode': route('PUT', `${APP}/mode`, 'serve', () => ({ mode: 'serve' })),
      'POST …/pin': change('pin', 'product:0', 'unpin'),
      'POST …/unpin': change('unpin', '"pins":[]', 'pin'),
      'POST …/ban': change('ban', 'product:0', 'unban'),
      'POST …/unban': change('unban', '"bans":[]', 'ban'),
      [`POST …/invalidate, ${MAX_LISTED_KEYS} keys at most`]: route(
        'POST',
        `${APP}/invalidate`,
        `"invalidated":${few.length}`,
        () => ({ keys: few }),
      ),
      'hotkeep-detector rules list': cli(['rules', 'list'], 'kind0'),
      'hotkeep-detector rules remove': cli(['rules', 'remove', 'kind0:*'], 'revision'),
      'hotkeep-detector rules add': cli(['rules', 'add', 'kind0:*'], 'kind0'),
      'hotkeep-detector pin': cli(['pin', ...keys], 'product:0'),
      'hotkeep-detector unpin': cli(['unpin', ...keys], 'revision'),
      'hotkeep-detector invalidate, likewise': cli(['invalidate', ...few], 'invalidated'),
    }
  },
}
