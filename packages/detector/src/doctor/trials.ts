import { setTimeout as sleep } from 'node:timers/promises'
import type { HotCache } from 'hotkeep'
import type { Client } from 'hotkeep/internal'
import { flashSale, onlineCount, update, withLock, withTtl } from 'hotkeep/patterns'
import type { Finding } from './finding.js'

const PATIENCE_MS = 3000
const TTL = { ttl: '1m' } as const

/** A feature that is run for real. It resolves to what it had to do without, if anything, and rejects if it is unusable. */
export interface Trial extends Pick<Finding, 'part' | 'what'> {
  run(cache: HotCache<Client>, plain: Client): Promise<Fallback | undefined>
}

export interface Fallback {
  cause: string
  cost: string
  rules: string[]
  setting: string
}

export const TRIALS: Trial[] = [
  { part: 'local copies', what: "a copy, dropped by another client's write", run: tryCopies },
  { part: 'entries', what: 'a batch with tags, stored and invalidated', run: tryEntries },
  { part: 'patterns', what: 'a lock, an update, a sale and a count', run: tryPatterns },
]

async function tryCopies(cache: HotCache<Client>, plain: Client): Promise<Fallback | undefined> {
  await cache.ready()
  await plain.set('copy', 'old', 'PX', 60_000)
  const isHit = async () => (await cache.client.get('copy')) !== null && cache.stats().localHits > 0
  await expectSoon(isHit, () => `No copy was served: ${cache.explain('copy').reason}`)
  await plain.set('copy', 'new', 'PX', 60_000)
  await expectSoon(
    async () => (await cache.client.get('copy')) === 'new',
    () => 'The copy outlived a write, so the server does not announce changes as it claims to',
  )
  const link = cache.stats().links.find(({ invalidation }) => invalidation === 'broadcast')
  const cause = link?.reason ?? ''
  return (
    link && {
      cause,
      cost: 'Broadcast mode: a copy lasts `maxStale` at most, and a write by a client without hotkeep shows only then.',
      rules: /NOPERM/.test(cause) ? ['+client|tracking', '+client|id', '&__redis__:invalidate'] : [],
      setting:
        "Set `invalidation: 'broadcast'` on every instance, so that each announces its writes from the start.",
    }
  )
}

async function tryEntries(cache: HotCache<Client>): Promise<undefined> {
  const keys = ['a', 'b', 'c']
  const stored = async () => (await Promise.all(keys.map((key) => cache.peek(key)))).filter(Boolean).length
  const expectStored = async (count: number, after: string) => {
    const found = await stored()
    if (found !== count)
      throw new Error(cache.stats().reason ?? `Redis had ${found} of the entries after ${after}`)
  }
  const load = (missing: readonly string[]) => new Map(missing.map((key) => [key, key]))
  await cache.getOrLoadMany(keys, load, { ...TTL, tags: ['one', 'two'] })
  await expectStored(3, 'their load')
  await cache.invalidateAfter(['a', 'b'], () => {})
  await expectStored(1, 'two were invalidated')
  await cache.invalidateTags(['one', 'two'])
  await expectStored(0, 'their tags were invalidated')
  await cache.invalidate(keys)
}

async function tryPatterns(_cache: HotCache<Client>, plain: Client): Promise<undefined> {
  await withLock(plain, 'lock', () => update(plain, 'updated', () => 1, TTL), { wait: `${PATIENCE_MS}ms` })
  await withTtl(plain, TTL.ttl).hset('hash', { field: 1 })
  const sale = flashSale(plain, 'sale')
  await sale.open({ stock: 1, evenIfLost: true })
  const entries = await Promise.all([sale.enter('first'), sale.enter('second')])
  for (const { userId } of await sale.take()) await sale.ack(userId)
  await sale.remove()
  if (entries.filter(({ won }) => won).length !== 1)
    throw new Error('A sale of one place did not have one winner')
  const online = onlineCount(plain, 'online')
  online.heartbeat('user')
  await online.count().finally(() => online.close())
}

async function expectSoon(condition: () => Promise<boolean>, failure: () => string): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(failure())
    await sleep(10)
  }
}
