import { z } from 'zod'
import { pageOf, paging } from '../api/paging.js'
import { VERSION } from '../base/version.js'
import type { AppView, InstanceView } from '../base/views.js'
import { METRICS_TYPE, metricsOf } from '../metrics/metrics.js'
import { APP, route, type Services } from './route.js'

const isSuspended = ({ health, mode, gauges }: InstanceView) =>
  health === 'live' && mode === 'serve' && gauges.serving === 0

const isTroubled = (instance: InstanceView) =>
  instance.health === 'silent' || isSuspended(instance) || (instance.counters.staleCopies ?? 0) > 0

/** An app whose instances have all gone stays while it has episodes: they may tell what happened to it. */
function knownApps({ detector, episodes }: Services): AppView[] {
  const present = detector.apps()
  const gone = [...episodes.apps()].filter((name) => !present.some(({ app }) => app === name))
  return [...present, ...gone.map((app) => ({ app, instances: 0, hotKeys: 0, mode: null, revision: 0 }))]
}

export function isKnownApp({ detector, episodes }: Services, name: string): boolean {
  return detector.apps().some(({ app }) => app === name) || episodes.apps().has(name)
}

/** Who is out there, and how they are doing. */
export const FLEET_ROUTES = [
  route({
    id: 'getStatus',
    method: 'get',
    path: '/api/status',
    summary: "This detector's version and problems, and what the caller may do",
    answer: 'status',
    handle({ detector, problems, access }) {
      const health = detector.health()
      return { version: VERSION, access, ready: health.ready, problems: [...health.problems, ...problems()] }
    },
  }),
  route({
    id: 'listApps',
    method: 'get',
    path: '/api/apps',
    summary: 'The apps that report, or have rules or past episodes',
    answer: 'apps',
    handle: (services) => ({ apps: knownApps(services) }),
  }),
  route({
    id: 'listDetectors',
    method: 'get',
    path: '/api/detectors',
    summary: 'Every replica',
    answer: 'detectors',
    handle: ({ detector }) => ({ detectors: detector.detectors() }),
  }),
  route({
    id: 'getApp',
    method: 'get',
    path: APP,
    summary: "An app's totals, with five minutes of rates",
    answer: 'summary',
    handle({ detector, app }) {
      const { counters, byRule, history } = detector.totals(app)
      const { mode, revision } = detector.control(app)
      const instances = detector.instances(app)
      const live = instances.filter(({ health }) => health === 'live')
      return {
        app,
        mode,
        revision,
        hotKeys: detector.apps().find((each) => each.app === app)?.hotKeys ?? 0,
        instances: live.length,
        silent: instances.length - live.length,
        observing: live.filter((instance) => instance.mode === 'observe').length,
        suspended: live.filter(isSuspended).length,
        counters,
        gauges: history.at(-1)?.gauges ?? {},
        byRule,
        history: history.map(({ at, rates: { localHits = 0, misses = 0, writes = 0, staleCopies = 0 } }) => {
          return { at, localHits, misses, writes, staleCopies }
        }),
      }
    },
  }),
  route({
    id: 'listInstances',
    method: 'get',
    path: `${APP}/instances`,
    summary: "An app's instances, those in trouble first",
    input: z.strictObject(paging),
    answer: 'instances',
    handle({ detector, app, input }) {
      const all = detector
        .instances(app)
        .sort((a, b) => +isTroubled(b) - +isTroubled(a) || (a.host + a.id < b.host + b.id ? -1 : 1))
      return { total: all.length, instances: pageOf(all, input).map(({ rules, byRule, ...rest }) => rest) }
    },
  }),
  route({
    id: 'getMetrics',
    method: 'get',
    path: '/metrics',
    summary: 'Metrics for Prometheus',
    answer: METRICS_TYPE,
    handle: ({ detector, webhook }) => metricsOf(detector, webhook?.totals),
  }),
]
