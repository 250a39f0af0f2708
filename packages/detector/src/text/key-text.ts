// How key names are written for people. The dashboard bundles this file, so it uses nothing of Node's.

/** Controls, direction marks, invisible characters and odd spaces: whatever a page or terminal might obey or hide. */
const HIDDEN = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }

export function hexEscape(byte: number): string {
  return `\\x${byte.toString(16).padStart(2, '0')}`
}

/** Any text on one line, with nothing in it hidden. */
export function visible(text: string): string {
  return text.replace(
    HIDDEN,
    (found) => SHORT_ESCAPES[found] ?? Array.from(new TextEncoder().encode(found), hexEscape).join(''),
  )
}

/** In double quotes, with the escapes that redis-cli uses. */
export function quote(text: string): string {
  return `"${visible(text.replace(/["\\]/g, '\\$&'))}"`
}

export function isQuoted(text: string): boolean {
  return text.length >= 2 && text.startsWith('"') && text.endsWith('"')
}

/** A key from the API, for a page, a terminal or a file. The API takes the result as the same key. */
export function showKey(key: string): string {
  if (isQuoted(key)) return visible(key)
  return key === '' || key !== key.trim() || key !== visible(key) ? quote(key) : key
}
