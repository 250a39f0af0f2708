import { createHash } from 'node:crypto'
import { isBinaryId, keyBytes, keyText } from './keys.js'
import { matchesPattern } from './rule-set.js'
import type { ParsedRule } from './rules.js'

const DIGEST_MARK = '~sha256-'
const DIGEST = /~sha256-[0-9a-f]{16}/
const MAX_START = 64

/** A word that says what follows is a credential, with its separator: `sess:`, `access_token:` or `api-key/`. */
const NAMESPACE =
  /(?:(?<![a-z])(?:(?:php|user)?sess(?:ion)?(?:s|id)?|sid|jwt|bearer|o?auth|csrf|otp|secrets?)|tokens?|api[-_:. ]?keys?)[^a-z0-9](?=.)/is
/** The same at the end of a word in camel case, as in `adminSession:`. */
const CAMEL_NAMESPACE = /[a-z](?:Session|Secret)s?(?:Id)?[^a-zA-Z0-9](?=.)/s

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi
/** Words that also name harmless keys, and so mark a credential only when a UUID follows. */
const UUID_NAMESPACE = new RegExp(
  `(?:refresh|reset|invite|invitation|verify|verification|magic[-_]?link|nonce)[^a-z0-9](?=${UUID.source})`,
  'i',
)
const NAMESPACES = [NAMESPACE, CAMEL_NAMESPACE, UUID_NAMESPACE]
/** 20 characters of base 64 hold 120 bits, and of hexadecimal 80. */
const MIN_RUN = 20
const RUN = /[\w+/=-]{20,}/g
/** No word is this long, so it counts as random whatever its characters are. */
const UNBROKEN = /[a-z0-9]{32}/i
/**
 * Matches a letter beside a digit, or a capital after a small letter that starts no word. In random text, a third
 * of characters do.
 */
const SWITCH = /[a-zA-Z](?=\d)|\d(?=[a-zA-Z])|[a-z](?=[A-Z](?![a-z]{2}))/g
const MIN_SWITCHES = 4
const LEADING_WORDS = /^\/?(?:[a-z]{2,12}[_/-])*/
const TEXT_BEFORE_BYTES = /^(?:[\w.-]+:)*/

/**
 * The `@` of an e-mail address, which may be percent-encoded, with its domain. That of `img@2x.png` or `pkg@1.2.3` is
 * not one. No attempt reads past the next `@` or `%`, so a search takes linear time.
 */
const EMAIL_AT =
  /(?<=[\p{L}\p{M}\p{N}_+-])(?:@|%40)(?!\d+x\.|v?\d+\.(?:\d|x\b))(?:[\p{L}\p{M}\p{N}-]+\.)+\p{L}{2}/u
/** What parts an address from the text before it. Other punctuation may belong to the address. */
const BEFORE_EMAIL = ':/|{ '

/**
 * Whether a key's name may itself be a secret: it lies in a namespace of sessions, tokens or API keys, or it has an
 * e-mail address, or a long random run that is no UUID. A name that `maskedName` has made counts too. No such name may
 * be suggested as a rule.
 */
export function looksLikeCredential(id: string): boolean {
  return isAlwaysMasked(id) || randomStart(id) >= 0 || digestIn(id) !== undefined
}

export function inCredentialNamespace(id: string): boolean {
  return namespaceEnd(keyText(id)) >= 0
}

/** Caching a prefix shows that its random ids are harmless, but says no such thing of a token or a person's address. */
function isAlwaysMasked(id: string): boolean {
  return inCredentialNamespace(id) || emailStart(keyText(id)) >= 0
}

type NamingRule = Pick<ParsedRule, 'match' | 'local' | 'fullNames'>

/**
 * The name under which a key may be reported: its own, or its readable start and a digest. `rule` is the rule in
 * force for the key, if any. `ownRules` are the app's own rules for it, and must be given if `rule` may be an
 * operator's, because only the app can declare that a name is no secret.
 */
export function maskedName(
  id: string,
  rule: NamingRule | undefined,
  ownRules: readonly (NamingRule | undefined)[] = [rule],
): string {
  const isSecret = isAlwaysMasked(id) || (!ownRules.some(cachesPrefix) && randomStart(id) >= 0)
  if (!isSecret || digestIn(id) || rule?.match === id) return id
  if (ownRules.some((own) => own?.fullNames || own?.match === id)) return id
  const digest = digestOf(id)
  const name = readableStart(id) + digest
  // Detectors find a key's threshold by its name, so the name must still match the rule. Its pattern is no secret.
  if (rule === undefined || matchesPattern(rule.match, name)) return name
  return rule.match.replace('*', digest).replaceAll('*', '')
}

/**
 * An app that caches `product:*` shows that the random ids there are ordinary ones. A rule for `*` shows nothing
 * about any name, and one that does not cache is often written for tokens.
 */
function cachesPrefix(rule: NamingRule | undefined): boolean {
  return rule !== undefined && rule.local !== false && !rule.match.startsWith('*')
}

/** The first 64 bits of the SHA-256 of a key's bytes, as they stand in its masked name. */
export function digestOf(id: string): string {
  return DIGEST_MARK + createHash('sha256').update(keyBytes(id)).digest('hex').slice(0, 16)
}

/** The digest within a masked name, or undefined for a name that is not masked. */
export function digestIn(name: string): string | undefined {
  return name.includes(DIGEST_MARK) ? DIGEST.exec(name)?.[0] : undefined
}

/** A text that is the same for a key's full name and for each of its masked names. */
export function identityOf(name: string): string {
  return digestIn(name) ?? (looksLikeCredential(name) ? digestOf(name) : name)
}

/** What comes before the first part of a name that could be secret. It is printable ASCII or the key's own text. */
export function readableStart(id: string): string {
  const text = keyText(id)
  const ends = [
    namespaceEnd(text),
    emailStart(text),
    randomStart(id),
    text.search(UUID),
    text.indexOf(DIGEST_MARK),
    MAX_START,
  ]
  const start = text.slice(0, Math.min(...ends.filter((end) => end >= 0)))
  return isBinaryId(id) ? start.replace(/[^ -~].*/s, '') : start.toWellFormed()
}

/** The index just after the first credential namespace, such as `session:`, or -1 if there is none. */
function namespaceEnd(text: string): number {
  let end = -1
  for (const namespace of NAMESPACES) {
    const found = namespace.exec(text)
    if (found) end = Math.min(found.index + found[0].length, end < 0 ? text.length : end)
  }
  return end
}

/** The index at which the first e-mail address starts, or -1 if there is none. */
function emailStart(text: string): number {
  let start = text.includes('@') || text.includes('%40') ? text.search(EMAIL_AT) : -1
  while (start > 0 && !BEFORE_EMAIL.includes(text.charAt(start - 1))) start--
  return start
}

/** The index at which a random-looking run starts, or -1 if there is none. */
function randomStart(id: string): number {
  if (id.length < MIN_RUN) return -1
  const text = keyText(id)
  if (isBinaryId(id)) {
    const start = TEXT_BEFORE_BYTES.exec(text)?.[0].length ?? 0
    return text.length - start >= MIN_RUN ? start : -1
  }
  const rest = text.includes('-') ? text.replace(UUID, (uuid) => ':'.repeat(uuid.length)) : text
  RUN.lastIndex = 0
  for (let run = RUN.exec(rest); run; run = RUN.exec(rest)) {
    if (isRandom(run[0])) return run.index + (LEADING_WORDS.exec(run[0])?.[0].length ?? 0)
  }
  return -1
}

function isRandom(run: string): boolean {
  if (UNBROKEN.test(run)) return true
  const places = Array.from(run.matchAll(SWITCH), ({ index }) => index)
  return places.some((place, at) => (places[at + MIN_SWITCHES - 1] ?? Infinity) - place < MIN_RUN)
}
