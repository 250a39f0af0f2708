import { expect, test } from 'vitest'
import { TrackedReads } from '../../src/coherence/tracked-reads.js'
import { Topology } from '../../src/redis/topology.js'
import { setUp } from '../fixture.js'

const GET = { name: 'get', args: [], buffers: false }

async function start() {
  const { server, plain, connect } = await setUp()
  const filler = connect()
  await filler.ping()
  const reads = new TrackedReads(filler, { mode: 'broadcast', hasFieldTtls: false }, new Topology(filler))
  return { server, plain, reads }
}

test('reads that wait share a transaction, and each gets its own value, TTL or error', async () => {
  const { server, plain, reads } = await start()
  await plain.pipeline().set('lasting', 'a').set('volatile', 'b', 'EX', 1000).hset('hash', 'f', 'c').exec()

  const replies = await Promise.all([
    reads.add('lasting', GET, false),
    reads.add('hash', GET, false).catch(({ message }) => message),
    reads.add('volatile', GET, false),
    reads.add('missing', GET, false),
    reads.add('hash', { name: 'hgetall', args: [], buffers: false, fields: 'all' }, false),
  ])

  expect(replies).toEqual([
    { value: 'a', exists: true, ttlMs: Number.POSITIVE_INFINITY },
    expect.stringMatching(/^WRONGTYPE/),
    { value: 'b', exists: true, ttlMs: expect.toSatisfy((ms) => ms > 900_000 && ms <= 1_000_000) },
    { value: null, exists: false, ttlMs: Number.POSITIVE_INFINITY },
    { value: { f: 'c' }, exists: true, ttlMs: Number.POSITIVE_INFINITY },
  ])
  expect(await server.calls('exec')).toBe(1)
})

test('a crowd of reads is cut into short transactions', async () => {
  const { server, plain, reads } = await start()
  const keys = Array.from({ length: 100 }, (_, index) => `key:${index}`)
  await plain.mset(keys.flatMap((key) => [key, key]))
  const replies = await Promise.all(keys.map((key) => reads.add(key, GET, true)))
  expect(replies.map(({ value }) => value)).toEqual(keys)
  expect(await server.calls('exec')).toBe(4)
})
