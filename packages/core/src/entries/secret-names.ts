import type { Links } from '../coherence/links.js'
import type { Policy } from '../hotness/policy.js'
import { RESERVED, tagOf } from './keys.js'

/**
 * Whether a change to an entry or a tag may be published. That shows its full name to every subscriber, which
 * includes the instances of other apps. So a name that is kept from detectors is published only if copies depend on
 * it: where they may be held, and Redis is not known to report the change by tracking. Should another instance have
 * other rules or another mode, its copy still ends within `maxStale`.
 */
export function mayPublishChange(
  prefix: string,
  policy: Pick<Policy, 'mayBroadcast' | 'ruleFor'>,
  links: Pick<Links, 'of'>,
): (name: string) => boolean {
  return (name) => {
    const id = name.slice(prefix.length)
    if (policy.mayBroadcast(tagOf(id) ?? id)) return true
    const mayBeHeld = id.startsWith(RESERVED) || policy.ruleFor(id).local
    return mayBeHeld && links.of(name)?.negotiated?.mode !== 'tracking'
  }
}
