import { clearTimeout } from 'node:timers'
import { inBackground, later } from '../base/background.js'
import { checkFunction, checkInteger } from '../base/check.js'
import { type Duration, formatDuration } from '../base/duration.js'
import { OptionError } from '../base/errors.js'
import { inBatches, type Source } from './batches.js'
import { type Job, loadsByKey, versionsOfTags } from './job.js'
import { checkKeys } from './keys.js'
import {
  type BatchLoader,
  checkSignal,
  type EntryOptions,
  type LoadOptions,
  parseSettings,
  parseTimer,
} from './options.js'
import type { Parts } from './parts.js'
import { readMany } from './read.js'

type PreloadOptions = EntryOptions & Pick<LoadOptions, 'loadTimeout'>
const PRELOAD_OPTIONS = ['ttl', 'nullTtl', 'jitter', 'staleIfError', 'tags', 'loadTimeout']

export interface WarmProgress {
  /** Keys that are now in Redis. */
  keys: number
  /** Those of them that this call had to load. */
  loaded: number
}

export interface WarmOptions extends PreloadOptions {
  /** Keys to a loader call. Default 100. */
  batchSize?: number | undefined
  /** Batches in progress at once. Default 4. */
  concurrency?: number | undefined
  /** Called after each batch. */
  onProgress?: ((progress: WarmProgress) => void) | undefined
  signal?: AbortSignal | undefined
}

export interface KeepFreshOptions extends PreloadOptions {
  /** The age at which an entry is reloaded; at most half of `ttl`. */
  every: Duration
}

/** Stops at the first failure, once the batches in progress have ended. */
export async function warm(
  parts: Parts,
  keys: Source<string>,
  loader: BatchLoader<unknown>,
  options: WarmOptions,
): Promise<WarmProgress> {
  const settings = parseSettings(options, [
    ...PRELOAD_OPTIONS,
    'batchSize',
    'concurrency',
    'onProgress',
    'signal',
  ])
  const { batchSize = 100, concurrency = 4, onProgress = () => {}, signal } = options
  checkFunction(onProgress, 'onProgress')
  const load = loadsByKey(checkFunction(loader, 'loader'))
  const job = {
    settings,
    versionsOf: versionsOfTags(options.tags),
    signal: checkSignal(signal),
    preloads: true,
  }
  const batches = inBatches(keys, checkInteger(batchSize, 'batchSize', 1, 100_000), 'keys')
  const progress = { keys: 0, loaded: 0 }
  // The workers share one generator, so the first that throws ends it for all.
  const work = async () => {
    for await (const batch of batches) {
      let loaded = 0
      const counting: Job['load'] = (missing, context) => {
        loaded += missing.length
        return load(missing, context)
      }
      await readMany(parts, batch, { ...job, load: counting })
      progress.keys += batch.length
      progress.loaded += loaded
      onProgress({ ...progress })
    }
  }
  const workers = Array.from({ length: checkInteger(concurrency, 'concurrency', 1, 1000) }, work)
  for (const worker of await Promise.allSettled(workers))
    if (worker.status === 'rejected') throw worker.reason
  return progress
}

/** Every instance looks several times a period, and the claim picks the one that reloads. */
export function keepFresh(
  parts: Parts,
  keys: string | readonly string[],
  loader: BatchLoader<unknown>,
  options: KeepFreshOptions,
): () => void {
  parts.checkOpen()
  const settings = parseSettings(options, [...PRELOAD_OPTIONS, 'every'])
  const everyMs = parseTimer(options.every, 'every')
  if (everyMs > settings.ttlMs / 2) {
    throw new OptionError('every', `at most half of ttl (${formatDuration(settings.ttlMs)})`, options.every)
  }
  const nullTtlMs = options.nullTtl === undefined ? settings.ttlMs : settings.nullTtlMs
  const job: Job = {
    settings: { ...settings, refreshMs: everyMs, nullTtlMs, jitter: Math.min(settings.jitter, 0.1) },
    load: loadsByKey(checkFunction(loader, 'loader')),
    versionsOf: versionsOfTags(options.tags),
    preloads: true,
  }
  const list = checkKeys(keys)
  let timer: NodeJS.Timeout | undefined
  const stop = () => {
    clearTimeout(timer)
    parts.beforeClose.delete(stop)
  }
  const look = async () => {
    try {
      await readMany(parts, list, job)
    } catch (error) {
      if (!parts.closed) parts.events.fail('REFRESH_FAILED', 'keepFresh failed', error)
    }
    if (parts.beforeClose.has(stop)) timer = later(Math.min(everyMs / 4, 5000), look)
  }
  parts.beforeClose.add(stop)
  void inBackground(look)
  return stop
}
