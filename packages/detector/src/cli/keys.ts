import type { Command } from 'commander'
import { appPath } from '../api/client.js'
import { fromApiKey, toApiKey } from '../text/api-key.js'
import { showKey } from '../text/key-text.js'
import { safeJson } from '../text/safe-json.js'
import { type RemoteFlags, reach, remoteCommand } from './remote.js'

const KEYS = `keys, without any keyPrefix; '"a\\xff"' is read as redis-cli would`

/** As the API will write it, whichever way it was typed. */
const normalKey = (typed: string) => toApiKey(fromApiKey(typed))

function report(
  { json }: RemoteFlags,
  answer: object,
  keys: string[],
  outcome: (key: string) => string,
): void {
  const lines = keys.map(normalKey).map((key) => `${showKey(key)}: ${outcome(key)}`)
  console.log(json ? safeJson(answer, 2) : lines.join('\n'))
}

/** `pin`, `unpin` and `invalidate`. */
export function addKeyCommands(program: Command): void {
  remoteCommand(program, 'pin')
    .description('keep keys hot on every instance, whatever their rate')
    .argument('<keys...>', KEYS)
    .option('--for <duration>', 'how long, up to 90d', '1h')
    .action(async (keys: string[], flags: RemoteFlags & { for: string }) => {
      const { api, app } = await reach(flags)
      const control = await api.call<'control'>(appPath(app, 'pin'), 'POST', { keys, for: flags.for })
      report(flags, control, keys, (key) =>
        control.bans.includes(key)
          ? 'pinned, but its ban keeps it from being held'
          : `pinned for ${flags.for}`,
      )
    })

  remoteCommand(program, 'unpin')
    .description('end pins')
    .argument('<keys...>', KEYS)
    .action(async (keys: string[], flags: RemoteFlags) => {
      const { api, app } = await reach(flags)
      const { pins } = await api.call<'control'>(appPath(app, 'control'))
      const control = await api.call<'control'>(appPath(app, 'unpin'), 'POST', { keys })
      report(flags, control, keys, (key) =>
        pins.some((pin) => pin.key === key) ? 'unpinned' : 'was not pinned',
      )
    })

  remoteCommand(program, 'invalidate')
    .description('drop every copy of keys, and their getOrLoad entries')
    .argument('<keys...>', KEYS)
    .action(async (keys: string[], flags: RemoteFlags) => {
      const { api, app } = await reach(flags)
      const answer = await api.call<'invalidated'>(appPath(app, 'invalidate'), 'POST', { keys })
      report(flags, answer, keys, () => 'invalidated')
    })
}
