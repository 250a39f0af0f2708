import { checkBoolean, checkInteger, checkObject } from '../base/check.js'
import { type Duration, parseDuration } from '../base/duration.js'
import { OptionError } from '../base/errors.js'
import { keyText, MAX_KEY_BYTES } from './keys.js'

export const DEFAULT_THRESHOLD = 20
export const DEFAULT_WINDOW_MS = 1000
export const MAX_RULES = 1000

export interface Rule {
  /**
   * Keys, without the client's `keyPrefix`. `*` stands for any run of characters; every other
   * character stands for itself.
   */
  match: string
  /**
   * Reads within `window`, here or across the fleet, that make a key hot. If it is set, only hot keys are
   * held. If not, a key is hot at 20, and is held from its second read in 10 s while such copies repay their fills.
   */
  threshold?: number | undefined
  /** From `'100ms'` to `'1h'`. Default `'1s'`. */
  window?: Duration | undefined
  /** `false` counts these keys but never holds them. Default `true`. */
  local?: boolean | undefined
  /** `false` keeps these keys' names out of reports to detectors. Default `true`. */
  report?: boolean | undefined
  /** `false` says that commands on these keys never take a lock, so their replies need no fence. Default `true`. */
  fence?: boolean | undefined
}

export interface ParsedRule {
  readonly match: string
  /** Undefined where the rule leaves it to `DEFAULT_THRESHOLD`. */
  readonly threshold: number | undefined
  readonly windowMs: number
  readonly local: boolean
  readonly report: boolean
  readonly fence: boolean
}

export function parseRules(input: unknown, where: string): ParsedRule[] {
  if (!Array.isArray(input) || input.length > MAX_RULES) {
    throw new OptionError(
      where,
      `an array of at most ${MAX_RULES} rules, such as [{ match: 'product:*' }]`,
      input,
    )
  }
  return Array.from(input, (rule, index) => parseRule(rule, `${where}[${index}]`))
}

function parseRule(input: unknown, where: string): ParsedRule {
  const rule = checkObject(input, where, ['match', 'threshold', 'window', 'local', 'report', 'fence'])
  const { match, threshold, window, local = true, report = true, fence = true } = rule
  if (typeof match !== 'string' || match === '' || match.length > MAX_KEY_BYTES) {
    throw new OptionError(
      `${where}.match`,
      `a pattern of 1 to ${MAX_KEY_BYTES} characters, such as 'product:*'`,
      match,
    )
  }
  return {
    match,
    threshold: threshold === undefined ? undefined : checkInteger(threshold, `${where}.threshold`, 1, 1e9),
    windowMs:
      window === undefined ? DEFAULT_WINDOW_MS : parseDuration(window, `${where}.window`, 100, 3_600_000),
    local: checkBoolean(local, `${where}.local`),
    report: checkBoolean(report, `${where}.report`),
    fence: checkBoolean(fence, `${where}.fence`),
  }
}

/** A trie on the text before each pattern's first `*`. */
interface Branch {
  next: Map<number, Branch>
  /** The patterns whose fixed start ends here, in order, each split at its stars. */
  patterns: { index: number; parts: string[] }[]
}

/** Finds the first rule that matches a key. Only rules whose fixed start fits the key are tried. */
export class RuleSet<R extends { readonly match: string } = ParsedRule> {
  readonly rules: readonly R[]
  readonly #root: Branch = { next: new Map(), patterns: [] }

  constructor(rules: readonly R[]) {
    this.rules = rules
    rules.forEach(({ match }, index) => {
      const parts = match.split('*')
      const start = parts[0] as string
      let branch = this.#root
      for (let at = 0; at < start.length; at++) {
        const child = branch.next.get(start.charCodeAt(at)) ?? { next: new Map(), patterns: [] }
        branch.next.set(start.charCodeAt(at), child)
        branch = child
      }
      branch.patterns.push({ index, parts })
    })
  }

  match(id: string): R | undefined {
    const key = keyText(id)
    let first = this.rules.length
    let branch: Branch | undefined = this.#root
    for (let at = 0; branch !== undefined; at++) {
      for (const { index, parts } of branch.patterns) {
        if (index >= first) break
        if (restMatches(parts, key, at)) first = index
      }
      branch = at < key.length ? branch.next.get(key.charCodeAt(at)) : undefined
    }
    return first < this.rules.length ? this.rules[first] : undefined
  }
}

/** The leftmost place for each part is always as good as any other, so nothing is tried twice. */
function restMatches(parts: string[], key: string, from: number): boolean {
  const last = parts.length - 1
  if (last === 0) return from === key.length
  let at = from
  for (let index = 1; index < last; index++) {
    const part = parts[index] as string
    const found = key.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  const end = parts[last] as string
  return end === '' || (key.length - end.length >= at && key.endsWith(end))
}
