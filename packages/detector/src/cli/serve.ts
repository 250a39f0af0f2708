import { type Command, InvalidArgumentError, Option } from 'commander'
import { pino } from 'pino'
import { startDetector } from '../start.js'

const DEFAULT_PORT = 7379

interface ServeFlags {
  redis: string
  sentinel?: string
  port: number
  config?: string
  stateDir?: string
  logLevel: string
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be from 0 to 65535.')
  return Number(text)
}

/** Makes running the detector what `program` does with no subcommand. */
export function addServe(program: Command): void {
  const option = (flags: string, env: string, description: string) => new Option(flags, description).env(env)
  program
    .addOption(
      option(
        '--redis <url>',
        'HOTKEEP_REDIS',
        'the Redis, or any Cluster node, that instances report to',
      ).default('redis://127.0.0.1:6379'),
    )
    .addOption(
      option('--sentinel <name>', 'HOTKEEP_SENTINEL', "the master's name, where --redis is a sentinel"),
    )
    .addOption(
      option('--port <number>', 'HOTKEEP_PORT', 'the HTTP port; 0 takes a free one')
        .default(DEFAULT_PORT)
        .argParser(parsePort),
    )
    .addOption(
      option('--config <file>', 'HOTKEEP_CONFIG', 'a rules file in YAML or JSON, reloaded when it changes'),
    )
    .addOption(
      option(
        '--state-dir <dir>',
        'HOTKEEP_STATE_DIR',
        "where rules, pins and the audit log are saved (default: in the user's data directory)",
      ),
    )
    .addOption(
      option('--log-level <level>', 'HOTKEEP_LOG_LEVEL', 'how much to log')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    )
    .action(serve)
}

async function serve({ logLevel, ...options }: ServeFlags): Promise<void> {
  const logger = pino({ level: logLevel })
  const stopped = new Promise<NodeJS.Signals>((resolve) =>
    process.once('SIGTERM', resolve).once('SIGINT', resolve),
  )
  const detector = await startDetector({ ...options, logger })
  logger.info({ signal: await stopped }, 'Stopping')
  await detector.close()
}
