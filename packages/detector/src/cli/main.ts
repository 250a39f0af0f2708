import { Command } from 'commander'
import { HotkeepError } from 'hotkeep/protocol'
import { VERSION } from '../version.js'
import { addCheck } from './check.js'
import { addReplay } from './replay.js'
import { addServe } from './serve.js'

const program = new Command('hotkeep-detector')
  .description('Finds the keys that are hot across every hotkeep instance that reports to one Redis.')
  .version(VERSION)
  .enablePositionalOptions()
  .showHelpAfterError('Run hotkeep-detector --help for the options.')
addServe(program)
addCheck(program)
addReplay(program)

try {
  await program.parseAsync()
} catch (error) {
  if (!(error instanceof HotkeepError)) throw error
  console.error(error.message)
  process.exitCode = 1
}
