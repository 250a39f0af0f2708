import { type Command, Option } from 'commander'
import { HotkeepError, type Rule } from 'hotkeep/internal'
import { appPath } from '../api/client.js'
import { settingsOf } from '../api/wording.js'
import { counted } from '../text/figures.js'
import { visible } from '../text/key-text.js'
import { withLocal } from '../text/rule-local.js'
import { safeJson } from '../text/safe-json.js'
import { wholeNumber } from './numbers.js'
import { type RemoteFlags, reach, remoteCommand } from './remote.js'

interface AddFlags extends RemoteFlags {
  threshold?: number
  window?: string
  local?: boolean
  lag?: string
  report: boolean
}

export function addRules(program: Command): void {
  const rules = program.command('rules').description("list, add or remove an app's rules")

  remoteCommand(rules, 'list', { isDefault: true })
    .description('list the rules, in the order in which they are tried')
    .action(async (flags: RemoteFlags) => list(await reach(flags), flags))

  remoteCommand(rules, 'add')
    .description(
      'put a rule first, in place of any with the same pattern, but behind exclusions that it overlaps',
    )
    .argument('<pattern>', "keys, such as 'product:*'")
    .option('--threshold <reads>', 'reads within the window that make a key hot', wholeNumber(1, 1e9))
    .option('--window <duration>', 'from 100ms to 1h')
    .option('--local', 'hold these keys, even with --no-report')
    .option('--no-local', 'count these keys, but never hold them')
    .option('--no-report', "keep these keys' names out of reports; alone, it also means --no-local")
    // The detector refuses it with the reason, which helps more than "unknown option" would.
    .addOption(new Option('--lag <duration>').hideHelp())
    .action(async (match: string, flags: AddFlags) => {
      const remote = await reach(flags)
      const { threshold, window, local, lag, report } = flags
      const rule = withLocal({ match, threshold, window, local, lag, ...(!report && { report }) }, false)
      await remote.api.call(appPath(remote.app, 'rules'), 'POST', rule)
      await list(remote, flags)
    })

  remoteCommand(rules, 'remove')
    .description('remove the rule that has this pattern')
    .argument('<pattern>')
    .action(async (match: string, flags: RemoteFlags) => {
      const remote = await reach(flags)
      const path = appPath(remote.app, 'rules')
      const { rules: before, revision } = await remote.api.call<'rules'>(path)
      const after = before.filter((rule) => rule.match !== match)
      if (after.length === before.length) {
        throw new HotkeepError(
          'INVALID_CHANGE',
          `The detectors have no rule for ${visible(match)}. To overrule one in the app's code, add it with --no-local.`,
        )
      }
      await remote.api.call(path, 'PUT', { rules: after, revision })
      await list(remote, flags)
    })
}

async function list({ api, app }: Awaited<ReturnType<typeof reach>>, { json }: RemoteFlags): Promise<void> {
  const answer = await api.call<'rules'>(appPath(app, 'rules'))
  const section = (title: string, rules: Rule[]) => {
    const lines = rules.map((rule) => `  ${visible(rule.match).padEnd(30)}  ${settingsOf(rule)}`.trimEnd())
    return [title, ...(lines.length > 0 ? lines : ['  (none)'])].join('\n')
  }
  const sections = [
    section(`Rules of ${app} on the detectors, tried first:`, answer.rules),
    ...answer.instanceRules.map(({ instances, rules }) =>
      section(`In the code of ${counted(instances, 'instance')}:`, rules),
    ),
  ]
  console.log(json ? safeJson(answer, 2) : sections.join('\n\n'))
}
