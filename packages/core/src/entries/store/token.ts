import { newToken } from '../../base/token.js'

// A claim's token is random base64url text, so other characters in its first two places can tell more about it.

/** The claims of a large batch share one lease, in a key of its own, in place of one that is renewed in each entry. */
export const SHARED_LEASE = '*'
/** By the number of loads of this entry that have failed in a row. */
const FAILURES = '!#$%'

export function claimToken(sharesLease: boolean, failures: number): string {
  const token = newToken()
  const mark = FAILURES[Math.min(failures, FAILURES.length) - 1]
  return (sharesLease ? SHARED_LEASE : token.charAt(0)) + (mark ?? token.charAt(1)) + token.slice(2)
}

/** From 0 to 4. */
export function failuresOf(token: string): number {
  return FAILURES.indexOf(token.charAt(1)) + 1
}
