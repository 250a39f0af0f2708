/** V8 makes no slice or concatenation that is shorter than this. */
const SHORTEST_SLICE = 13

/**
 * The same text in memory of its own, for a string that is to be kept. The given one may be a slice, which
 * keeps alive the whole request body that it was cut from. A property's name never is.
 */
export function ownString(text: string): string {
  return text.length < SHORTEST_SLICE ? text : (Object.keys({ [text]: 0, __proto__: null })[0] as string)
}
