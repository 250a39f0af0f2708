import { inspect } from 'node:util'

/** Every error that hotkeep itself raises. Branch on `code`; the message is for people. */
export class HotkeepError extends Error {
  override readonly name: string = 'HotkeepError'
  readonly code: string

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

/** An option or argument that hotkeep cannot use. */
export class OptionError extends HotkeepError {
  override readonly name = 'OptionError'
  /** Where the value was, such as `rules[2].window`. */
  readonly option: string

  constructor(option: string, accepted: string, given: unknown) {
    super('INVALID_OPTION', `${option} must be ${accepted}, but got ${describe(given)}`)
    this.option = option
  }
}

/** Objects and URLs are named, never printed: they may hold a password. */
function describe(value: unknown): string {
  if (Array.isArray(value)) return `an array of ${value.length}`
  if (typeof value === 'object' && value !== null) return 'an object'
  if (typeof value === 'string' && /:\/\/|@/.test(value)) return 'a URL or address'
  return inspect(value, { maxStringLength: 60 })
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
