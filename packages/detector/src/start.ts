import { join } from 'node:path'
import envPaths from 'env-paths'
import {
  type Client,
  checkBoolean,
  checkInteger,
  checkObject,
  isClient,
  nameOf,
  OptionError,
  type RedisAccess,
} from 'hotkeep/internal'
import { type Logger, pino } from 'pino'
import { Alerts, DEFAULT_ALERT_RATE } from './alerts/alerts.js'
import { parseWebhook, Webhook } from './alerts/webhook.js'
import { StateDir } from './base/state-dir.js'
import { connect } from './connect.js'
import { readConfig } from './control/config.js'
import { Detector } from './detector.js'
import { Recorder } from './episodes/recorder.js'
import { type AccessOptions, isLoopback, parseAccess } from './http/access-options.js'
import { type HttpServer, serveHttp } from './http/server.js'

/** These go with a URL. A client has settings of its own. */
const LOGIN_OPTIONS = ['redisPassword', 'redisPasswordFile', 'redisCaFile'] as const

export interface DetectorOptions extends AccessOptions, Omit<RedisAccess, 'redis'> {
  /** A `redis://` or `rediss://` URL of a server or of any Cluster node; or an ioredis client, which stays the caller's. */
  redis: string | Client
  /** Serves HTTP on this port; 0 takes a free one. Default: no HTTP. */
  port?: number | undefined
  /** Where to post alerts about keys above `alertRate`. Default: no alerts. */
  alertWebhook?: string | undefined
  /** Reads, or writes, of one key per second across the fleet. Default 10,000. */
  alertRate?: number | undefined
  /** The path of a rules file, in YAML or JSON. It is reloaded when it changes. */
  config?: string | undefined
  /**
   * Where rules, pins, bans, the audit log and past episodes are kept on disk. Default: a folder for this
   * Redis under `hotkeep` in the user's data directory, such as `~/.local/share/hotkeep/127.0.0.1-6379`.
   */
  stateDir?: string | undefined
  /** Also shows the keys that Redis's own `HOTKEYS` names. It needs Redis 8.6 or later. Default `false`. */
  serverHotKeys?: boolean | undefined
  /** Default: none, so nothing is logged. */
  logger?: Logger | undefined
}

export type RunningDetector = Detector & {
  /** Where HTTP is served; undefined without `port`. */
  readonly url: string | undefined
}

/** Starts a detector in this process. Resolves once instances can find it; rejects if Redis cannot be reached. */
export async function startDetector(options: DetectorOptions): Promise<RunningDetector> {
  checkObject(options, 'options', [
    'redis',
    'sentinel',
    ...LOGIN_OPTIONS,
    'port',
    'host',
    'token',
    'readToken',
    'userHeader',
    'serverHotKeys',
    'alertWebhook',
    'alertRate',
    'config',
    'stateDir',
    'logger',
  ])
  const { redis, port, config, logger: log = pino({ enabled: false }) } = options
  if (typeof redis !== 'string' && !isClient(redis)) {
    throw new OptionError('redis', 'a URL or an ioredis client', redis)
  }
  const login =
    typeof redis === 'string' ? undefined : LOGIN_OPTIONS.find((name) => options[name] !== undefined)
  if (login) throw new OptionError(login, 'left out where redis is a client', typeof options[login])
  if (port !== undefined) checkInteger(port, 'port', 0, 65_535)
  const serverHotKeys = checkBoolean(options.serverHotKeys ?? false, 'serverHotKeys')
  const access = parseAccess(options)
  const { alertWebhook, alertRate = DEFAULT_ALERT_RATE } = options
  checkInteger(alertRate, 'alertRate', 1, 1e9)
  if (alertWebhook === undefined && options.alertRate !== undefined)
    throw new OptionError('alertWebhook', 'set where an alert rate is', undefined)
  const webhook = alertWebhook === undefined ? undefined : new Webhook(parseWebhook(alertWebhook), log)
  if (config !== undefined) await readConfig(config)

  const { client, disconnect } =
    typeof redis === 'string'
      ? await connect({ ...options, redis }, (text) => log.warn(text))
      : { client: redis, disconnect() {} }
  const dir = options.stateDir ?? join(envPaths('hotkeep', { suffix: '' }).data, nameOf(client))
  const stateDir = new StateDir(dir, log)
  const isStateDirShared = options.stateDir === undefined && mayBeForwarded(client)
  const detector = new Detector({ client, log, stateDir, isStateDirShared, config, serverHotKeys })
  if (webhook) {
    const alerts = new Alerts(detector, alertRate, (message) => webhook.send(message))
    detector.on('sample', () => alerts.sample())
  }
  const recorder = port === undefined ? undefined : await Recorder.open(detector, stateDir)
  const stop = detector.close.bind(detector)
  let http: HttpServer | undefined
  let closing: Promise<void> | undefined
  const close = () => {
    webhook?.close()
    closing ??= Promise.all([http?.close(), recorder?.close(), stop()]).then(disconnect)
    return closing
  }
  try {
    // The port comes first, so that a detector that cannot have it never joins the fleet.
    if (port !== undefined && recorder) {
      const problems = () => recorder.problems.list().concat(webhook?.problem ?? [])
      const { episodes, incidents } = recorder
      http = await serveHttp({ detector, episodes, incidents, webhook, problems }, port, access)
    }
    await detector.start()
  } catch (error) {
    await close()
    throw error
  }
  log.info({ id: detector.id, redis: nameOf(client), url: http?.url, stateDir: dir }, 'The detector is ready')
  return Object.assign(detector, { url: http?.url, close })
}

/** A port-forward leads to a single server, and has a loopback address. */
function mayBeForwarded(client: Client): boolean {
  const {
    host = '',
    path,
    sentinels,
  } = client.options as { host?: string; path?: string; sentinels?: unknown }
  return !client.isCluster && !sentinels && !path && isLoopback(host)
}
