import { randomBytes } from 'node:crypto'

/** Names one write, claim, version or client. 72 random bits, as 12 characters. */
export function newToken(): string {
  return randomBytes(9).toString('base64url')
}
