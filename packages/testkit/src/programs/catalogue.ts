/** A server program, and the package that holds it in each package manager that has one. */
export interface ProgramSource {
  title: string
  /** Its folder under `.tools/`. */
  folder: string
  /** The executable's names, in order of preference. */
  commands: string[]
  /** The environment variable that names an executable to use instead. */
  variable?: string
  /** Only the package will do, whatever the machine already has. */
  exact?: boolean
  /** Root has to run it as another user. */
  refusesRoot?: boolean
  conda?: string
  /** Every package that holds its own files. */
  apt?: string[]
  brew?: string
}

export const REDIS: ProgramSource = {
  title: 'Redis',
  folder: 'redis',
  commands: ['redis-server', 'valkey-server'],
  variable: 'HOTKEEP_REDIS_SERVER',
  conda: 'redis-server',
  apt: ['redis-server', 'redis-tools'],
  brew: 'redis',
}

export const POSTGRES: ProgramSource = {
  title: 'PostgreSQL',
  folder: 'postgres',
  commands: ['postgres'],
  variable: 'HOTKEEP_POSTGRES_SERVER',
  refusesRoot: true,
  conda: 'postgresql',
  apt: ['postgresql'],
  brew: 'postgresql@17',
}

// conda-forge's "mariadb" is a Python client.
export const MARIADB: ProgramSource = {
  title: 'MariaDB',
  folder: 'mariadb',
  commands: ['mariadbd'],
  variable: 'HOTKEEP_MARIADB_SERVER',
  apt: ['mariadb-server-core', 'mariadb-client-core'],
  brew: 'mariadb',
}

/** The servers that hotkeep supports. */
export const SUPPORTED_SERVERS: ProgramSource[] = [
  ...['6.2', '7', '8'].map((version) => ({
    title: `Redis ${version}`,
    folder: `redis-${version}`,
    commands: ['redis-server'],
    exact: true,
    conda: `redis-server=${version}`,
  })),
  { title: 'Valkey', folder: 'valkey', commands: ['valkey-server'], exact: true, conda: 'valkey-server' },
]
