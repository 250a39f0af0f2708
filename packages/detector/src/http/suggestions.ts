import { isBinaryId, keyText } from 'hotkeep/protocol'
import { unruledReads } from '../fleet/hot-key-view.js'
import { patternOf } from '../replay/patterns.js'
import { toApiKey } from '../text/api-key.js'
import type { HotKeyView } from '../views.js'
import type { Answers } from './answers.js'

/**
 * The pattern to offer for a key. It is added in one step, so it must not reach far: one with no fixed
 * start could take in locks and revocation flags, and the key's own name is offered in its place.
 */
export function suggestionFor(id: string): string {
  const pattern = patternOf(keyText(id))
  return /^[^*]*\p{L}/u.test(pattern) && !isBinaryId(id) ? pattern : keyText(id)
}

/** Groups the keys that lack a rule. `keys` come hottest first, and so do the groups. */
export function suggest(keys: HotKeyView[]): Answers['suggestions']['suggestions'] {
  const groups = new Map<string, Answers['suggestions']['suggestions'][number]>()
  for (const view of keys) {
    const { key, obstacle } = view
    if (obstacle !== 'no rule') continue
    const match = suggestionFor(key)
    const group = groups.get(match) ?? { match, keys: 0, reads: 0, hottest: toApiKey(key) }
    group.keys++
    group.reads += unruledReads(view)
    groups.set(match, group)
  }
  return [...groups.values()].filter(({ match }) => /^[^*]/.test(match)).sort((a, b) => b.reads - a.reads)
}
