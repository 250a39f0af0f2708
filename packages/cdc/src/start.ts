import { checkInteger, checkObject, messageOf } from 'hotkeep/protocol'
import type { Logger } from 'pino'
import { type CdcConfig, parseConfig } from './config/schema.js'
import { type Context, openContext } from './follow/context.js'
import { Follower, type Status } from './follow/follower.js'
import { serveHttp } from './http.js'
import { rest } from './poll.js'
import { logging } from './reconcile/logged.js'
import { type ReconcileOptions, type ReconcileReport, Reconciliation } from './reconcile/reconcile.js'
import { checkSource, openSource } from './source/open.js'
import { databaseFailure } from './source/source.js'

export interface CdcOptions {
  /** Serves /metrics, /health and /ready on this port; 0 takes a free one. Default: no HTTP. */
  port?: number | undefined
  /** The address to listen on. Default `'127.0.0.1'`. */
  host?: string | undefined
  /** Default: none, so nothing is logged. */
  logger?: Logger | undefined
}

export interface CdcStatus extends Status {
  /** Totals of the scheduled reconciliations that have ended. */
  reconcileChecked: number
  reconcileDifferences: number
}

export interface Cdc {
  /** Where HTTP is served; undefined without `port`. */
  readonly url: string | undefined
  status(): CdcStatus
  /** Saves the checkpoint, hands over to any standby and closes every connection. */
  close(): Promise<void>
}

/**
 * Follows the database's change log in this process. Resolves once it leads or stands by, and from
 * then on outlasts any failure. Rejects with `INVALID_CONFIG`, `NOT_READY` or `UNAVAILABLE`.
 */
export async function startCdc(config: CdcConfig, options: CdcOptions = {}): Promise<Cdc> {
  checkObject(options, 'options', ['port', 'host', 'logger'])
  const { port, host = '127.0.0.1', logger } = options
  if (port !== undefined) checkInteger(port, 'port', 0, 65_535)
  const context = await openContext(parseConfig(config), logger)
  const stop = new AbortController()
  const totals = { reconcileChecked: 0, reconcileDifferences: 0 }
  let follower: Follower | undefined
  let http: Awaited<ReturnType<typeof serveHttp>> | undefined
  let closing: Promise<void> | undefined
  const close = () => {
    stop.abort()
    http?.close()
    closing ??= Promise.resolve(follower?.close()).then(context.close)
    return closing
  }
  try {
    const { notes } = await checkSource(context.source, context.settings)
    for (const note of notes) context.log.info(note)
    const running = new Follower(context)
    const status = () => ({ ...running.status(), ...totals })
    follower = running
    // HTTP does not wait for the start, which may have much to retire.
    const serving = async () => {
      if (port !== undefined) http = await serveHttp(status, port, host)
    }
    await Promise.all([serving(), running.started])
    void reconcileOnSchedule(context, running, totals, stop.signal)
    return { url: http?.url, status, close }
  } catch (error) {
    await close()
    throw databaseFailure(context.settings.source, error)
  }
}

async function reconcileOnSchedule(
  context: Context,
  follower: Follower,
  totals: Omit<CdcStatus, keyof Status>,
  signal: AbortSignal,
) {
  const { log, source, settings } = context
  const { every } = settings.reconcile
  while (every !== undefined && (await rest(every, signal))) {
    if (follower.status().role !== 'leader') continue
    try {
      const report = await new Reconciliation(context, { ...logging(log), signal }).run(
        await source.inspect(),
      )
      totals.reconcileChecked += report.checked
      totals.reconcileDifferences += report.differences
      log.info(report, 'Reconciled')
    } catch (error) {
      if (!signal.aborted) log.warn({ cause: messageOf(error) }, 'Could not reconcile')
    }
  }
}

/** Compares the cached entries with the database once, and invalidates those that differ. It needs no running copy. */
export async function reconcile(config: CdcConfig, options: ReconcileOptions = {}): Promise<ReconcileReport> {
  checkObject(options, 'options', ['dryRun', 'rate', 'onDifference', 'onProgress', 'signal'])
  const context = await openContext(parseConfig(config))
  try {
    return await new Reconciliation(context, options).run(await checkSource(context.source, context.settings))
  } finally {
    await context.close()
  }
}

/** The start-up check alone, which changes nothing. Resolves to notes; rejects with `NOT_READY` and the remedies. */
export async function checkDatabase(config: CdcConfig): Promise<string[]> {
  const settings = parseConfig(config)
  const source = openSource(settings)
  try {
    return (await checkSource(source, settings)).notes
  } finally {
    await source.close()
  }
}
