/** Controls, direction marks and line separators: whatever a terminal might obey or hide. */
const UNSAFE = /[\p{C}\p{Zl}\p{Zp}]/gu

/** JSON that is safe to print, and that parses to the same value. */
export function safeJson(value: unknown, indent?: number): string {
  // Within a string, JSON has escaped each line feed already. Those that are left are its own layout.
  return JSON.stringify(value, null, indent).replace(UNSAFE, (found) =>
    found === '\n'
      ? found
      : found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )
}
