// The dashboard bundles this file, so it cannot ask the SDK's `parseRules`. A test keeps the two in step.

interface Settings {
  threshold?: number | undefined
  window?: string | undefined
  local?: boolean | undefined
  report?: boolean | undefined
}

/** Whether an operator's rule lets its keys be held. One that only keeps names out of reports does not. */
export function holds({ threshold, window, local, report }: Settings): boolean {
  return local ?? (report !== false || threshold !== undefined || window !== undefined)
}

/**
 * Writes `local` out where a rule could be read in two ways: in stored state, and to a detector of 0.1.0,
 * a rule without it always holds. `meant` is what leaving it out means where this rule comes from.
 */
export function withLocal<Rule extends Settings>(rule: Rule, meant: boolean): Rule {
  return rule.local === undefined && !holds(rule) ? { ...rule, local: meant } : rule
}
