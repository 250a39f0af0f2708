import { type Bus, messageOf, OWN_PREFIX, withDeadline } from 'hotkeep/internal'
import type { ControlState } from './schema.js'

/** No app has an empty name, so this is no app's entry. */
export const CONTROL_KEY = `${OWN_PREFIX}:control`

const TIMEOUT_MS = 3000

/** ARGV: the app, the field that it is expected to have or '', its new field, its new state. */
const REPLACE = `
local current = ''
for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
  if string.match(field, '^%d+:%x+:(.*)$') == ARGV[1] then current = field end
end
if current ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], ARGV[3], ARGV[4])
if current ~= '' then redis.call('HDEL', KEYS[1], current) end
return 1`

export function fieldOf({ revision, id, app }: Pick<ControlState, 'revision' | 'id' | 'app'>): string {
  return `${revision}:${id}:${app}`
}

/**
 * The copy of the control state that decides between concurrent edits. It is one hash, so that eviction
 * takes all of it or none, and each field's name holds its revision, so that one HKEYS shows what is new.
 */
export class RedisStore {
  readonly #bus: Bus

  constructor(bus: Bus) {
    this.#bus = bus
  }

  /** Each app's field. */
  async fields(): Promise<Map<string, string>> {
    const fields = ((await this.#run('hkeys', [CONTROL_KEY])) as Buffer[]).map(String)
    return new Map(
      fields.flatMap((field) => {
        const app = /^\d+:[0-9a-f]+:(.+)$/s.exec(field)?.[1]
        return app ? [[app, field]] : []
      }),
    )
  }

  /** Null if the field has been replaced meanwhile. */
  async read(field: string): Promise<string | null> {
    return (await this.#run('hget', [CONTROL_KEY, field]))?.toString() ?? null
  }

  /** Stores `state` if the app still has the field `expected`, and returns whether it did. */
  async replace(expected: string | undefined, state: ControlState): Promise<boolean> {
    const args = [state.app, expected ?? '', fieldOf(state), JSON.stringify(state)]
    return (await this.#run('eval', [REPLACE, '1', CONTROL_KEY, ...args])) === 1
  }

  /** The reply to `INFO server`, or '' where that is refused. */
  serverInfo(): Promise<string> {
    return this.#run('info', ['server']).then(String, (error) => {
      if (/^(NOPERM|ERR)\b/.test(messageOf(error))) return ''
      throw error
    })
  }

  #run(name: string, args: string[]): Promise<unknown> {
    return withDeadline(this.#bus.run(CONTROL_KEY, name, args), TIMEOUT_MS, 'Redis')
  }
}
