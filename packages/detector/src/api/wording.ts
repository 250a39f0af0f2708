// The words that the dashboard and the CLI share. The dashboard bundles this file.
import type { Answers, HotKey } from './answers.js'

/** Why a key is held or not: a label, and the reason in full. */
export const STATES: Record<NonNullable<HotKey['obstacle']> | 'held', [label: string, reason: string]> = {
  held: ['held', 'Nothing keeps instances from holding it.'],
  'no rule': [
    'no rule',
    'It is read through cache.client and no rule matches it, so those reads go to Redis.',
  ],
  'record only': ['record only', 'Only cache.record counts it, so there is nothing to hold.'],
  unknown: ['unknown', 'No instance has yet told how it is read.'],
  'local: false': ['never held', 'Its rule says local: false.'],
  banned: ['banned', 'An operator has banned it.'],
  'write-hot': ['write-hot', 'It changes too often for a copy to pay.'],
  observing: ['observing', 'The instances that read it are in observe mode.'],
}

const RECENT_SAMPLES = 3

/** Reads per second over the last few samples, which is steady enough to read. */
export function recentReads(history: Answers['summary']['history']): { local: number; redis: number } {
  const recent = history.slice(-RECENT_SAMPLES)
  const mean = (name: 'localHits' | 'misses') =>
    recent.reduce((sum, sample) => sum + sample[name], 0) / Math.max(recent.length, 1)
  return { local: mean('localHits'), redis: mean('misses') }
}

/** A rule's settings, without its pattern. */
export function settingsOf(rule: Answers['rules']['instanceRules'][number]['rules'][number]): string {
  const names = ['threshold', 'window', 'local', 'report', 'fence'] as const
  return names.flatMap((name) => (rule[name] === undefined ? [] : `${name}: ${rule[name]}`)).join(', ')
}
