/** The SDK refuses some text as a key or a tag. No entry can have it, so there is nothing to invalidate. */
export function fits(check: (text: unknown, where: string) => string, text: string): boolean {
  try {
    return check(text, '') === text
  } catch {
    return false
  }
}
