import type { Clock } from '../base/clock.js'
import type { Coherence } from '../coherence/coherence.js'
import { Caller } from '../driver/caller.js'
import type { Client, Redis } from '../driver/client.js'
import type { Topology } from '../driver/topology.js'
import { wrapClient } from '../driver/wrapper.js'
import type { Hotness } from '../hotness/hotness.js'
import type { Policy } from '../hotness/policy.js'
import type { LocalTier } from '../local/tier.js'
import { ClientState } from './client-state.js'
import { duplicateObserver } from './duplicate-observer.js'
import { Markers } from './markers.js'
import { Observer } from './observer.js'
import { createReadHandlers, type ReadHandlers } from './read-handlers.js'
import { parseJson } from './replies.js'
import { SharedReads } from './shared-reads.js'

export interface DropInParts {
  topology: Topology
  policy: Policy
  hotness: Hotness
  tier: LocalTier
  coherence: Coherence
  clock: Clock
}

/** `cache.client`, and the operations on it that `HotCache` needs. */
export interface DropIn<C extends Client> {
  readonly client: C
  /** The reason why all reads bypass the copies at present, or undefined if they do not. */
  obstacle(): string | undefined
  getJson(key: string | Buffer): Promise<unknown>
  /** Checks that the links reach the same server as the app's client, so that even the first read can make a copy. */
  prepare(): Promise<unknown>
  /** From now on, `client` passes everything to the plain client. */
  close(): void
}

/**
 * Wraps the app's client. If the client lacks an ioredis internal that the wrapper needs, it is returned unwrapped.
 */
export function dropIn<C extends Client>(client: C, parts: DropInParts): DropIn<C> {
  const { topology, tier, coherence } = parts
  const getJsonOn = (redis: Client, key: string | Buffer) => (redis as Redis).get(key).then(parseJson)
  if (topology.unsupported) {
    const getJson = (key: string | Buffer) => getJsonOn(client, key)
    return { client, getJson, obstacle: () => topology.unsupported, async prepare() {}, close() {} }
  }

  const caller = new Caller(client, topology)
  const state = new ClientState(caller, topology)
  const reads = new SharedReads({ ...parts, caller, state })
  const markers = new Markers(coherence.links, coherence.fence, tier)
  const reader: ReadHandlers = createReadHandlers({ ...parts, caller, state, reads })
  caller.batcher.beforeFlush = () => markers.send()
  const { wrapper, release } = wrapClient(client, {
    topology,
    reader,
    batcher: caller.batcher,
    observer: new Observer({ ...parts, caller, state, reads, markers }),
    duplicateObserver: duplicateObserver(parts),
    onDisconnect() {
      reads.sendAhead()
      caller.batcher.flush()
      state.closing()
    },
  })
  return {
    client: wrapper,
    obstacle: () => (state.mayShare ? undefined : state.explain()),
    getJson: (key) => reader.json(key) ?? getJsonOn(wrapper, key),
    prepare: () => Promise.all(coherence.links.all().map((link) => reader.isInUse && link.checkCaller())),
    close() {
      state.release()
      reads.sendAhead()
      release()
      caller.batcher.close()
    },
  }
}
