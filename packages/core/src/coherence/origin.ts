import { createHash } from 'node:crypto'
import type { Content, Origin } from '../local/copy.js'
import { isReplyError } from '../redis/refusal.js'
import type { Topology } from '../redis/topology.js'
import type { Link } from './link.js'
import type { KeyRead } from './tracked-reads.js'

/** Reads whose order changes with no write, as Redis rehashes, and how many array items make one member. */
const UNORDERED = new Map([
  ['smembers', 1],
  ['hkeys', 1],
  ['hvals', 1],
  ['hgetall', 2],
])

/** The read that made a copy, and enough of its answer to tell whether Redis would still give it. */
export class ReadOrigin implements Origin {
  readonly #link: Link
  readonly #topology: Topology
  readonly #name: string
  readonly #read: KeyRead
  /** The reply, where the copy keeps it anyway. Otherwise its digest. */
  readonly #witness: unknown
  readonly #isDigest: boolean

  constructor(link: Link, topology: Topology, name: string, read: KeyRead, reply: unknown, kept: Content) {
    this.#link = link
    this.#topology = topology
    this.#name = name
    this.#read = read
    this.#isDigest = kept.reply === undefined
    this.#witness = this.#isDigest ? digestOf(reply) : kept.reply
  }

  get node(): string {
    return this.#link.node.address
  }

  async differs(): Promise<boolean | undefined> {
    const { name, args, buffers } = this.#read
    const key = this.#topology.physical(this.#name)
    try {
      // Tracking is opt-in on this connection, so without CLIENT CACHING the read leaves no entry.
      const reply = await this.#link.filler[buffers ? 'callBuffer' : 'call'](name, key, ...args)
      return this.#isDigest ? digestOf(reply) !== this.#witness : !isSameReply(name, reply, this.#witness)
    } catch (error) {
      // The plain client would now fail where the copy answers.
      return isReplyError(error) && /^(WRONGTYPE|NOPERM)\b/.test(error.message) ? true : undefined
    }
  }
}

/** Whether two replies to the command say the same, in whatever order Redis listed a set or a hash. */
export function isSameReply(command: string, one: unknown, other: unknown): boolean {
  if (one === other) return true
  if (Buffer.isBuffer(one) && Buffer.isBuffer(other)) return one.equals(other)
  if (!isCollection(one) || !isCollection(other)) return false
  const width = UNORDERED.get(command.toLowerCase())
  const [ones, others] = [membersOf(one, width ?? 1), membersOf(other, width ?? 1)]
  if (ones.length !== others.length) return false
  const isInStep = () => ones.every((member, at) => member === others[at])
  if (isInStep()) return true
  if (width === undefined) return false
  ones.sort()
  others.sort()
  return isInStep()
}

function isCollection(reply: unknown): reply is object {
  return typeof reply === 'object' && reply !== null && !Buffer.isBuffer(reply)
}

function membersOf(reply: object, width: number): string[] {
  if (!Array.isArray(reply)) return Object.entries(reply).map(textOf)
  return Array.from({ length: reply.length / width }, (_, at) =>
    textOf(width === 1 ? reply[at] : reply.slice(at * width, (at + 1) * width)),
  )
}

/** Different replies have different texts. */
function textOf(reply: unknown): string {
  if (Buffer.isBuffer(reply)) return `b${reply.toString('latin1')}`
  return isCollection(reply) ? JSON.stringify(membersOf(reply, 1)) : `${(typeof reply)[0]}${reply}`
}

function digestOf(reply: unknown): string {
  return createHash('sha256')
    .update(Buffer.isBuffer(reply) ? reply : textOf(reply))
    .digest('binary')
}
