import type { IssuedCommand, SentArgument } from '../driver/command.js'
import { COMMAND_NAMES, changesConnection, hasFlag, isKnown, keyPlaces } from '../driver/command-table.js'
import { MAX_KEY_BYTES } from '../protocol/keys.js'
import { HELD_READS } from './held-reads.js'

/** Tells from a command's raw reply whether it may have been granted a lock or a job. */
export type Grant = (reply: unknown) => boolean

/** How a Redis command affects the local copies. */
export interface CommandKind {
  /** The command's name in lower case. */
  readonly name: string
  /** 'flush' may change any key. 'unknown' is a command that ioredis does not list, so any argument may be a key. */
  readonly effect: 'none' | 'read' | 'write' | 'flush' | 'unknown'
  readonly isHeld: boolean
  /** For a read that is never answered from a copy, the reason that `explain()` gives. */
  readonly neverHeld: string | undefined
  readonly isScript: boolean
  /** Whether it is DEL or UNLINK. */
  readonly deletes: boolean
  /** Whether commands after it run as another user, in another db or mode, or not at all. */
  readonly changesConnection: boolean
  /** Whether it can block the connection indefinitely, as BLPOP does. */
  readonly blocks: boolean
  /** Whether its first argument is its only key, as for most commands. */
  readonly hasOneKey: boolean
  /** The index of the `numkeys` argument, for commands that have one. */
  readonly countAt: number | undefined
  /** Returns undefined if the command cannot take a lock with these arguments. */
  readonly grantOf: (args: readonly SentArgument[]) => Grant | undefined
}

const SCRIPTS = ['eval', 'evalsha', 'fcall']
const DELETES = ['del', 'unlink']
const FLUSHES = ['flushall', 'flushdb', 'swapdb', 'sflush', 'trimslots', 'debug']
/**
 * These are treated as writes although Redis does not flag them. WATCH is here because its keys must not be read
 * from copies that were made before it.
 */
const OTHER_WRITES = [...SCRIPTS, 'xgroup', 'himport', 'watch']

const always = () => true
const unlessNull = (reply: unknown) => reply !== null
const ifOne = (reply: unknown) => reply === 1 || reply === '1'
const ifPositive = (reply: unknown) => Number(reply) > 0
const ifZero = (reply: unknown) => reply === 0 || reply === '0'

/** Commands that take a lock or claim a job, each with the reply that only the winner gets, such as 1 from SETNX. */
const GRANTS: [names: string, granted: Grant][] = [
  [`${SCRIPTS.join(' ')} getset zpopmin zpopmax rename xclaim xautoclaim`, always],
  ['exec getdel spop lpop rpop lmove rpoplpush lmpop zmpop', unlessNull],
  ['blpop brpop blmove brpoplpush blmpop bzpopmin bzpopmax bzmpop xread xreadgroup', unlessNull],
  ['setnx hsetnx msetnx renamenx sadd smove incr incrby hincrby', ifOne],
  ['setbit decr decrby', ifZero],
  [`${DELETES.join(' ')} zrem srem lrem hdel`, ifPositive],
]

function grantOfZadd(args: readonly SentArgument[]): Grant | undefined {
  return args.slice(1, 4).some((option) => /^nx$/i.test(String(option))) ? ifOne : undefined
}

function grantOfSet(args: readonly SentArgument[]): Grant | undefined {
  let granted: Grant | undefined
  for (let at = 2; at < args.length; at++) {
    const option = String(args[at])
    // With GET, the reply is the old value, and null where NX succeeded.
    if (/^get$/i.test(option)) return always
    if (/^(nx|xx|if\w+)$/i.test(option)) granted = unlessNull
  }
  return granted
}

function describe(name: string): CommandKind {
  const granted = GRANTS.find(([names]) => names.split(' ').includes(name))?.[1]
  const grantOf = name === 'set' ? grantOfSet : name === 'zadd' ? grantOfZadd : () => granted
  const hasOneKey =
    isKnown(name) && !hasFlag(name, 'movablekeys') && String(keyPlaces(name, Array(8).fill('1'))) === '0'
  return {
    name,
    effect: effectOf(name),
    isHeld: HELD_READS.has(name),
    neverHeld:
      HELD_READS.has(name) || name === 'mget'
        ? undefined
        : `it is read by ${name.toUpperCase()}, which is never held`,
    isScript: SCRIPTS.includes(name),
    deletes: DELETES.includes(name),
    changesConnection: changesConnection(name),
    blocks: isKnown(name) && hasFlag(name, 'blocking'),
    hasOneKey,
    countAt: countAtOf(name),
    grantOf,
  }
}

function countAtOf(name: string): number | undefined {
  if (/^(eval|fcall|b[lz]mpop|z(diff|inter|union)store)/.test(name)) return 1
  return /^([lz]mpop|msetex|z(diff|inter|union)|s(diff|inter|union)card)/.test(name) ? 0 : undefined
}

function effectOf(name: string): CommandKind['effect'] {
  if (FLUSHES.includes(name)) return 'flush'
  if (!isKnown(name)) return 'unknown'
  if (hasFlag(name, 'write') || OTHER_WRITES.includes(name)) return 'write'
  return hasFlag(name, 'readonly') ? 'read' : 'none'
}

const KINDS = new Map([...COMMAND_NAMES, ...FLUSHES].map((name) => [name, describe(name)]))
const UNKNOWN = describe('')
const CLUSTER = kindOf('cluster')
const CLUSTER_FLUSH: CommandKind = { ...CLUSTER, effect: 'flush' }

export function kindOf(name: string): CommandKind {
  return KINDS.get(name) ?? KINDS.get(String(name).toLowerCase()) ?? UNKNOWN
}

/**
 * Like `kindOf`, but also knows that a script defined with `readOnly` is a read, and that CLUSTER FLUSHSLOT is a
 * flush.
 */
export function kindOfIssued(command: IssuedCommand): CommandKind {
  const kind = kindOf(command.name)
  if (kind === CLUSTER && /^flushslot$/i.test(String(command.args[0]))) return CLUSTER_FLUSH
  return kind.isScript && command.isReadOnly ? kindOf('eval_ro') : kind
}

/**
 * Whether Redis's key tracking may send no invalidation for this write, so that it must be broadcast instead. One
 * case is a BITFIELD whose operations all fail, which still pads its string.
 */
export function isUnannounced({ name, effect }: CommandKind, args: readonly SentArgument[]): boolean {
  if (name === 'bitfield') return args.some((arg) => /^fail$/i.test(String(arg)))
  return effect === 'flush' && /^(cluster|sflush|trimslots)$/.test(name)
}

/**
 * The keys of a command, with any `keyPrefix`. For an unknown command, that is every argument short enough to be a
 * key.
 */
export function keysOf(kind: CommandKind, args: readonly SentArgument[]): SentArgument[] {
  if (kind === UNKNOWN) return args.filter((arg) => arg.length <= 2 * MAX_KEY_BYTES)
  // A `numkeys` larger than the argument list would make the loop below run for that long. Redis will refuse it.
  if (kind.countAt !== undefined && Number(args[kind.countAt]) > args.length) return []
  const keys: SentArgument[] = []
  for (const index of keyPlaces(kind.name, args as SentArgument[])) {
    const key = args[index]
    if (key !== undefined) keys.push(key)
  }
  return keys
}
