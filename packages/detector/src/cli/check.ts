import type { Command } from 'commander'

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('check a rules file, without touching Redis')
    .argument('<file>', 'a rules file in YAML or JSON')
    .action(async (file: string) => {
      const { readConfig } = await import('../control/config.js')
      const { apps } = await readConfig(file)
      console.log('The rules file is valid.')
      for (const [app, { rules = [], bans = [], mode = 'unset' }] of Object.entries(apps)) {
        console.log(`${JSON.stringify(app)}: rules ${rules.length}, bans ${bans.length}, mode ${mode}`)
      }
    })
}
