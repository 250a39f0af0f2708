import { OWN_PREFIX } from '../protocol/keys.js'
import { checkName } from './arguments.js'

/** What a pattern's keys and channels start with. No app's name has an `@`; the 1 is the format's version. */
export function ownPrefix(kind: string): string {
  return `${OWN_PREFIX}@${kind}:1:`
}

/** The name is the hash tag, so that keys which extend this one share its slot. Its own braces are escaped. */
export function ownKey(kind: string, name: unknown): string {
  return `${ownPrefix(kind)}{${checkName(name).replace(/[%{}]/g, encodeURIComponent)}}`
}
