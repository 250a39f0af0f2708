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
   * held. If not, a key is hot at 20, and is held from its first read while copies repay their fills.
   */
  threshold?: number | undefined
  /** From `'100ms'` to `'1h'`. Default `'1s'`. */
  window?: Duration | undefined
  /**
   * `false` counts these keys but never holds them. Default `true`, except in a rule that says
   * `report: false` or `fence: false` and sets none of `threshold`, `window` and `lag`.
   */
  local?: boolean | undefined
  /**
   * A copy may still be served for this long after another client's write. The instance's own writes, locks
   * and `confirm` stay exact. From `'1ms'` to `'1h'`, and at most `maxStale`. Only an app's own rules can
   * set it, not a detector's. Default: none.
   */
  lag?: Duration | undefined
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
  /** 0 for none. */
  readonly lagMs: number
  readonly report: boolean
  readonly fence: boolean
}

const WIRE_FIELDS = ['match', 'threshold', 'window', 'local', 'report', 'fence'] as const
const FIELDS = [...WIRE_FIELDS, 'lag'] as const

type Fields = Partial<Record<(typeof FIELDS)[number], unknown>>

/** Rules as a user writes them. */
export function parseRules(input: unknown, where: string): ParsedRule[] {
  return parseList(input, where, (item, at) => {
    const rule = checkObject(item, at, FIELDS)
    return parseRule(rule, at, holdsByDefault(rule))
  })
}

/** Rules as version 1 of the wire format has them: there is no `lag`, and `local` is true unless it is given. */
export function parseWireRules(input: unknown, where: string): ParsedRule[] {
  return parseList(input, where, (item, at) => parseRule(checkObject(item, at, WIRE_FIELDS), at, true))
}

/**
 * `report: false` and `fence: false` are written for sessions, tokens and rate limits, which must not start
 * to be served from memory as a side effect. A field that tunes holding shows that holding is wanted.
 */
function holdsByDefault({ threshold, window, lag, report, fence }: Fields): boolean {
  const optsOut = report === false || fence === false
  return !optsOut || threshold !== undefined || window !== undefined || lag !== undefined
}

function parseList(
  input: unknown,
  where: string,
  parse: (item: unknown, where: string) => ParsedRule,
): ParsedRule[] {
  if (!Array.isArray(input) || input.length > MAX_RULES) {
    throw new OptionError(
      where,
      `an array of at most ${MAX_RULES} rules, such as [{ match: 'product:*' }]`,
      input,
    )
  }
  return Array.from(input, (rule, index) => parse(rule, `${where}[${index}]`))
}

function parseRule(rule: Fields, where: string, defaultLocal: boolean): ParsedRule {
  const { match, threshold, window, local = defaultLocal, lag, report = true, fence = true } = rule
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
    lagMs: lag === undefined ? 0 : parseDuration(lag, `${where}.lag`, 1, 3_600_000),
    report: checkBoolean(report, `${where}.report`),
    fence: checkBoolean(fence, `${where}.fence`),
  }
}

/** Trying this many patterns costs about as much as one more search of the key. */
const FEW = 8
/** Inner text is sought from every place in a key, so this bounds the steps for each character. */
const MAX_INNER_CLUE = 32

/** Text that every key of a pattern has at that place. It may be empty. */
type Clue = [place: 'start' | 'end' | 'inner', text: string]

/** A node in a trie of clues. */
class Branch {
  readonly next = new Map<number, Branch>()
  /** The patterns whose clue ends here, in order, each split at its stars. */
  readonly patterns: { index: number; parts: string[] }[] = []
  /** The last search that tried them, since a key can hold an inner clue many times. */
  triedIn = 0
}

/**
 * Finds the first rule that matches a key. Each rule is filed under a clue that few others share, and only
 * rules whose clue is in the key are tried.
 */
export class RuleSet<R extends { readonly match: string } = ParsedRule> {
  readonly rules: readonly R[]
  readonly #tries: Partial<Record<Clue[0], Branch>> = {}
  #searches = 0

  constructor(rules: readonly R[]) {
    this.rules = rules
    const patterns = rules.map(({ match }, index) => ({ index, parts: match.split('*') }))
    const uses = new Map<string, number>()
    for (const { parts } of patterns) {
      for (const name of cluesOf(parts).map(String)) uses.set(name, (uses.get(name) ?? 0) + 1)
    }
    const crowd = (clue: Clue) => Math.max(uses.get(String(clue)) ?? 0, FEW)
    for (const pattern of patterns) {
      const clue = cluesOf(pattern.parts).reduce((best, other) => (crowd(other) < crowd(best) ? other : best))
      this.#branchFor(clue).patterns.push(pattern)
    }
  }

  match(id: string): R | undefined {
    const key = keyText(id)
    const { start, end, inner } = this.#tries
    this.#searches++
    let first = this.#search(start, key, 0, 1, this.rules.length)
    if (end) first = this.#search(end, key, key.length - 1, -1, first)
    for (let at = 0; inner && at <= key.length; at++) first = this.#search(inner, key, at, 1, first)
    return first < this.rules.length ? this.rules[first] : undefined
  }

  /** Ends are filed backwards. */
  #branchFor([place, text]: Clue): Branch {
    let branch = this.#tries[place] ?? new Branch()
    this.#tries[place] = branch
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(place === 'end' ? text.length - 1 - at : at)
      const child: Branch = branch.next.get(code) ?? new Branch()
      branch.next.set(code, child)
      branch = child
    }
    return branch
  }

  /** Follows the key down a trie. Gives the index of the first rule on the way that matches, if it is below `limit`. */
  #search(root: Branch | undefined, key: string, from: number, step: 1 | -1, limit: number): number {
    let first = limit
    for (let branch = root, at = from; branch !== undefined; at += step) {
      if (branch.patterns.length > 0 && branch.triedIn !== this.#searches) {
        branch.triedIn = this.#searches
        for (const { index, parts } of branch.patterns) {
          if (index >= first) break
          if (matches(parts, key)) first = index
        }
      }
      branch = at >= 0 && at < key.length ? branch.next.get(key.charCodeAt(at)) : undefined
    }
    return first
  }
}

/** The cheapest to search for come first. */
function cluesOf(parts: string[]): Clue[] {
  const inner = parts.slice(1, -1).map((part): Clue => ['inner', part.slice(0, MAX_INNER_CLUE)])
  return [['start', parts[0] as string], ['end', parts.at(-1) as string], ...inner]
}

/** The leftmost place for each part is always as good as any other, so nothing is tried twice. */
function matches(parts: string[], key: string): boolean {
  const start = parts[0] as string
  const last = parts.length - 1
  if (last === 0) return key === start
  if (start !== '' && !key.startsWith(start)) return false
  let at = start.length
  for (let index = 1; index < last; index++) {
    const part = parts[index] as string
    const found = key.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  const end = parts[last] as string
  return end === '' || (key.length - end.length >= at && key.endsWith(end))
}
