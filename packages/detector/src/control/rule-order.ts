import { RuleSet } from 'hotkeep/internal'
import { holds } from '../text/rule-local.js'
import type { ControlRule } from './schema.js'

/**
 * Puts `added` in front of `rules`. The first match wins, so that alone could report names that a rule hides, or hold
 * keys that it excludes. Such a rule therefore moves to the front too, unless an added rule lies wholly within it:
 * that one is a deliberate exception, which may hold its keys but goes on hiding their names.
 */
export function putInFront(added: ControlRule[], rules: ControlRule[]): ControlRule[] {
  const first = added.map((rule) =>
    rules.some((other) => mustHideLike(rule, other)) ? { ...rule, report: false, local: holds(rule) } : rule,
  )
  const moved: ControlRule[] = []
  for (const rule of rules.toReversed()) {
    const isAtRisk =
      first.some((other) => loosens(other, rule) && !covers(rule, other)) ||
      moved.some((other) => loosens(other, rule))
    if (isAtRisk) moved.unshift(rule)
  }
  return [...moved, ...first, ...rules.filter((rule) => !moved.includes(rule))]
}

/** Whether `rule` would report names that `other` hides, and would lose its effect if it stood behind `other`. */
function mustHideLike(rule: ControlRule, other: ControlRule): boolean {
  if (other.report !== false || rule.report === false) return false
  return covers(other, rule) || (!holds(rule) && holds(other) && overlap(rule, other))
}

/** Whether `rule` would report or hold a key for which `other` forbids that. */
function loosens(rule: ControlRule, other: ControlRule): boolean {
  const isLooser = (other.report === false && rule.report !== false) || (!holds(other) && holds(rule))
  return isLooser && overlap(rule, other)
}

/** Whether `wide` matches every key that `narrow` does. Only a star can match a star of `narrow`'s pattern. */
function covers(wide: ControlRule, narrow: ControlRule): boolean {
  return new RuleSet([wide]).match(narrow.match) !== undefined
}

/** Whether any key matches both. Where both have a star, only the text before the first and after the last can clash. */
function overlap(a: ControlRule, b: ControlRule): boolean {
  if (!a.match.includes('*')) return covers(b, a)
  if (!b.match.includes('*')) return covers(a, b)
  const [[startA, endA], [startB, endB]] = [endsOf(a), endsOf(b)]
  return (
    (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA))
  )
}

function endsOf({ match }: ControlRule): [start: string, end: string] {
  return [match.slice(0, match.indexOf('*')), match.slice(match.lastIndexOf('*') + 1)]
}
