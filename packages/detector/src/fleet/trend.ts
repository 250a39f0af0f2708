import type { HotKeyView } from '../base/views.js'

/** `history` is reads per second, oldest first. */
export function trendOf(history: readonly number[]): HotKeyView['trend'] {
  const mean = (samples: number[]) => samples.reduce((sum, sample) => sum + sample, 0) / samples.length
  // A key that has only just become hot was cold a moment ago.
  if (history.length <= 3) return 'rising'
  const recent = mean(history.slice(-3))
  const before = mean(history.slice(-13, -3))
  return recent > before * 1.25 ? 'rising' : recent * 1.25 < before ? 'falling' : 'steady'
}
